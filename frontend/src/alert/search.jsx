// What the lists of stories and of alerts share: the heading, the filters and the empty states.

import { groups, sort } from "d3-array";
import { fromReport, useDocument } from "../api.js";
import { isServed } from "../embedded.js";
import { longDay, plural } from "../format.js";
import { NoPosts } from "../live/health.jsx";
import { Empty, More, rowLimit, Unready } from "../parts.jsx";
import { regionById, regions } from "../regions.js";
import { link, useTitle } from "../route.js";
import { SaveAlerts } from "./files.jsx";

const FILTERS = ["search", "prefix", "hashtag", "name", "kind", "day", "span", "region"];
const MOST_OPTIONS = 400;

/** `children` draws the rows of the document `list`; `alertsOf` gives a row's alerts. */
export function AlertSearch({
  list,
  title,
  alertsOf,
  children,
  overview,
  status,
  query,
  setQuery,
}) {
  useTitle(title);
  const filters = Object.fromEntries(FILTERS.map((name) => [name, query[name]]));
  const answer = useDocument([list], { ...filters, limit: rowLimit(query) });
  const { [list]: rows, total } = answer.data ?? {};
  const isFiltered = Object.values(filters).some(Boolean);
  const { first_day, last_day, left_out } = overview;
  const typed = query.search || query.prefix || query.hashtag || query.name || "";
  return (
    <>
      <header class="heading facts">
        <div>
          <h1>{title}</h1>
          <p class="hint" role="status">
            {rows && plural(total, isFiltered ? `matching ${list}` : list)}
            {rows &&
              first_day &&
              ` from ${longDay(first_day)} to ${longDay(last_day)}, newest first`}
          </p>
        </div>
        {total > 0 && !isServed && (
          <SaveAlerts
            name="alerts"
            cards={() => fromReport(list, filters).data[list].flatMap(alertsOf)}
          />
        )}
      </header>
      {left_out?.alerts > 0 && (
        <p class="note">
          To stay small, this report leaves out the {plural(left_out.alerts, "oldest alerts")}.{" "}
          <code>alerts.jsonl</code> has them all.
        </p>
      )}
      <Filters {...{ list, overview, query, setQuery, typed, isFiltered }} />
      {!rows && <Unready answer={answer} />}
      {total === 0 && isFiltered && (
        <Empty title="No alert matches">
          <a href={link([list])}>Clear the filters</a>, or{" "}
          <a href={link(["topics"], { search: typed })}>open the topic</a> to see why it did not
          alert.
        </Empty>
      )}
      {total === 0 &&
        !isFiltered &&
        (isServed && !overview.totals && !first_day ? (
          <NoPosts status={status} />
        ) : (
          <NoAlerts overview={overview} />
        ))}
      {total > 0 && children(rows)}
      {total > 0 && <More shown={rows.length} total={total} setQuery={setQuery} />}
    </>
  );
}

function Filters({ list, overview, query, setQuery, typed, isFiltered }) {
  const bind = (name) => ({
    value: query[name] ?? "",
    onInput: ({ target }) => setQuery({ [name]: target.value }),
  });
  const search = ({ target }) =>
    setQuery({ hashtag: "", prefix: "", name: "", kind: "", search: target.value });
  const levels = groups(
    regions.filter(({ role, parent }) => parent && role !== "coarse"),
    ({ level }) => level,
  )
    .filter(([, own]) => own.length <= MOST_OPTIONS)
    .reverse();
  const chosen = regionById.get(query.region);
  return (
    <div class="filters" role="search">
      <label>
        Topic
        <input type="search" placeholder="Contains…" value={typed} onInput={search} />
      </label>
      <label>
        Day
        <input type="date" min={overview.first_day} max={overview.last_day} {...bind("day")} />
      </label>
      <label>
        Region
        <select {...bind("region")}>
          <option value="">Anywhere</option>
          {chosen && !levels.some(([, own]) => own.includes(chosen)) && (
            <option value={chosen.id}>{chosen.name}</option>
          )}
          {levels.map(([level, own]) => (
            <optgroup label={`By ${level}`}>
              {sort(own, ({ name }) => name).map(({ id, name }) => (
                <option value={id}>{name}</option>
              ))}
            </optgroup>
          ))}
        </select>
      </label>
      <label>
        Span
        <select {...bind("span")}>
          <option value="">Any</option>
          <option value="hours">Hours</option>
          <option value="day">Day to day</option>
          <option value="drift">Drift</option>
        </select>
      </label>
      {isFiltered && (
        <a class="button" href={link([list])}>
          Clear
        </a>
      )}
    </div>
  );
}

function NoAlerts({ overview: { settings, totals } }) {
  return (
    <Empty title={totals ? "Nothing moved enough to alert" : "No alerts yet"}>
      A topic is compared once it has {plural(settings.min_count, settings.count)} before and after.{" "}
      <a href="#/topics">Each topic's page</a> says where it was, and why it did not alert.
      {totals && (
        <>
          {" "}
          <code>tagdrift sweep</code> tries other thresholds.
        </>
      )}
    </Empty>
  );
}
