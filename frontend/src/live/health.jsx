// What every page of a live dashboard says about the services behind it.

import { sum } from "d3-array";
import { plural } from "../format.js";
import { Empty } from "../parts.jsx";

/** `status` is the answer of /api/status. It is green only when that says all is well. */
export function HealthBadge({ status: { data, error } }) {
  if (!data)
    return <span class={`badge ${error ? "failed" : ""}`}>{error ? "Offline" : "Checking…"}</span>;
  return (
    <a href="#/operations" class={`badge ${data.healthy ? "live" : "failed"}`}>
      {data.healthy ? "Live" : data.headline}
    </a>
  );
}

export function Problems({ status: { data } }) {
  if (!data?.problems.length) return null;
  return (
    <div class="note failed" id="problems" role="alert">
      {data.problems.map((problem) => (
        <p class="cause">
          {problem.split("`").map((piece, at) => (at % 2 ? <code>{piece}</code> : piece))}
        </p>
      ))}
    </div>
  );
}

export function NoPosts({ status: { data } }) {
  const waiting = sum(data?.lag?.ingest ?? [], ({ records }) => records);
  const refused = sum(
    ["late", "future", "unreadable"],
    (reason) => data?.stored?.dead_letters[reason],
  );
  if (waiting || refused) {
    return (
      <Empty title="No post has been counted">
        {waiting > 0 && `Waiting on the topic: ${plural(waiting, "records")}. `}
        {refused > 0 && `Refused: ${plural(refused, "records")}. `}
        <a href="#/operations">Operations</a> says why.
      </Empty>
    );
  }
  return (
    <Empty title={data?.healthy ? "No posts yet" : "Nothing is stored yet"}>
      With <code>tagdrift ingest</code> and <code>tagdrift score</code> running, send posts with{" "}
      <code>tagdrift feed FILE</code> or <code>tagdrift listen x</code>. Stories appear here by
      themselves.
    </Empty>
  );
}
