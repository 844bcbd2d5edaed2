// One way to read for every view: from the API, or from the answers written into a report.

import { groups, sort } from "d3-array";
import { useEffect, useMemo, useState } from "preact/hooks";
import { embedded, isServed } from "./embedded.js";
import { fold } from "./fold.js";
import { overlap } from "./regions.js";
import { address } from "./route.js";

const POLL_MS = 3000;
const PATIENCE_MS = 20_000;

// The latest answer of each list, so that Back draws it at once. No list holds a post's text.
const lists = new Map();

/**
 * `{data}`, `{error, status}`, or `{}` while loading. Served, it keeps itself up to date, unless
 * `once`, and asks nothing while it `waits`. When only the query changes the old answer stays
 * until the new one comes.
 */
export const useDocument = isServed ? useServed : useEmbedded;

function useEmbedded(parts, query = {}) {
  return useMemo(() => fromReport(parts.join("/"), query), [address(parts, query)]);
}

function useServed(parts, query = {}, { once = false, waits = false } = {}) {
  const [path, url] = [address(parts), `api${address(parts, query)}`];
  const [answer, setAnswer] = useState(lists.get(path)?.url === url ? lists.get(path) : {});
  useEffect(() => {
    if (waits) return;
    let timer;
    let stopped = false;
    const poll = async () => {
      const next = document.hidden ? null : { ...(await fromServer(url)), path, url };
      if (stopped) return;
      if (next) setAnswer((last) => (last.path === path && last.text === next.text ? last : next));
      if (next?.data && query.limit) lists.set(path, next);
      if (!(once && next?.data)) timer = setTimeout(poll, next ? POLL_MS : 250);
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

// A report has no server to narrow its lists, so the API's filters are applied here.
export function fromReport(path, query) {
  const { alerts, topics } = embedded.documents;
  const page = (rows) => ({ total: rows.length, [path]: rows.slice(0, query.limit) });
  const stories = () =>
    groups(alerts.alerts, ({ story }) => story).map(([id, own]) => ({
      id,
      alerts: sort(own, ({ window }) => window.after.end),
    }));
  const wanted = alertFilter(query);
  if (path === "alerts") return { data: page(alerts.alerts.filter(wanted)) };
  if (path === "stories") return { data: page(stories().filter((s) => s.alerts.some(wanted))) };
  if (path === "topics") {
    const isWanted = topicFilter(query);
    return { data: { ...topics, ...page(topics.topics.filter(({ topic }) => isWanted(topic))) } };
  }
  const data = path.startsWith("stories/")
    ? stories().find(({ id }) => path === `stories/${id}`)
    : embedded.documents[path];
  return data ? { data } : { error: "This report does not hold it.", status: 404 };
}

function topicFilter(query) {
  const [search, prefix, exact] = [query.search, query.prefix, query.name].map((typed) =>
    fold(typed ?? ""),
  );
  return ({ kind, name }) =>
    name.includes(search) &&
    name.startsWith(prefix) &&
    (!exact || name === exact) &&
    (!query.kind || query.kind.split(",").includes(kind));
}

function alertFilter(query) {
  const { day, span, region } = query;
  const [isWanted, hashtag] = [topicFilter(query), fold(query.hashtag ?? "")];
  const touches = ({ from, to }) => overlap(from.id, region) || overlap(to.id, region);
  return (alert) =>
    [alert.topic, ...alert.related].some(isWanted) &&
    (!hashtag || alert.hashtag === hashtag) &&
    (!day || alert.day === day) &&
    (!span || alert.span === span) &&
    (!region || Object.hasOwn(alert.regions, region) || alert.flows.some(touches));
}
