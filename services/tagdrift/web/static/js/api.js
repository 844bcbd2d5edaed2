// One way to read for every view: from the live API, or from the answers written into a report.

import { foldHashtag } from "./format.js";
import { embedded, isLive, useEffect, useMemo, useState } from "./libraries.js";
import { overlap } from "./regions.js";
import { address } from "./route.js";

const POLL_MS = 3000;
const PATIENCE_MS = 20_000;

/**
 * `{data}`, `{error, status}`, or `{}` while loading. Live, it keeps itself up to date.
 * When only the query changes the old answer stays until the new one comes, so nothing flickers.
 */
export function useDocument(parts, query = {}) {
  const [path, url] = [address(parts), `api${address(parts, query)}`];
  if (!isLive) return useMemo(() => fromReport(parts.join("/"), query), [url]);

  const [answer, setAnswer] = useState({});
  useEffect(() => {
    let timer;
    let stopped = false;
    const poll = async () => {
      const next = document.hidden ? null : await fromServer(url);
      if (stopped) return;
      if (next)
        setAnswer((last) =>
          last.path === path && last.text === next.text ? last : { ...next, path },
        );
      timer = setTimeout(poll, next ? POLL_MS : 250);
    };
    poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [url]);
  return answer.path === path ? answer : {};
}

async function fromServer(url) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const text = await response.text();
    const body = JSON.parse(text);
    return response.ok
      ? { text, data: body }
      : { text, error: body.error, status: response.status };
  } catch {
    return { error: "The dashboard is not answering.", status: 0 };
  }
}

// A report has no server to narrow its two lists, so the API's filters are applied here.
function fromReport(path, { hashtag, prefix = "", day, region, limit }) {
  const data = embedded.documents[path];
  if (!data) return { error: "This report does not hold it.", status: 404 };
  if (path !== "alerts" && path !== "hashtags") return { data };
  const touches = ({ from, to }) => overlap(from.id, region) || overlap(to.id, region);
  const rows = data[path].filter(
    (row) =>
      foldHashtag(row.hashtag ?? "").startsWith(foldHashtag(prefix)) &&
      (!hashtag || foldHashtag(row.hashtag ?? "") === foldHashtag(hashtag)) &&
      (!day || row.day === day) &&
      (!region || row.flows.some(touches)),
  );
  return { data: { ...data, total: rows.length, [path]: rows.slice(0, limit) } };
}
