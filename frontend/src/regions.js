// The geography's region tree. Exact leaves come first, and children before parents.
// A coarse leaf stands for "somewhere in" its parent, and has no shape of its own.

export let geography;
export let regions = [];
export let regionById = new Map();

/** Takes the document of /api/geography. No view that needs regions is drawn before this. */
export function setGeography(document) {
  if (document === geography) return;
  geography = document;
  const columns = document.regions;
  regions = columns.id.map((id, node) => ({
    id,
    node,
    name:
      columns.role[node] === "coarse"
        ? `Somewhere in ${columns.name[columns.parent[node]]}`
        : columns.name[node],
    level: columns.level[node],
    role: columns.role[node],
    lonlat: columns.lonlat[node],
    children: [],
  }));
  for (const region of regions) {
    region.parent = regions[columns.parent[region.node]];
    region.parent?.children.push(region);
  }
  regionById = new Map(regions.map((region) => [region.id, region]));
}

/** The region, then each that holds it. */
export function lineage(region) {
  return region ? [region, ...lineage(region.parent)] : [];
}

export function isWithin(inner, outer) {
  for (let region = inner; region; region = region.parent) {
    if (region.id === outer.id) return true;
  }
  return false;
}

export function overlap(oneId, otherId) {
  const [one, other] = [regionById.get(oneId), regionById.get(otherId)];
  return Boolean(one && other) && (isWithin(one, other) || isWithin(other, one));
}

/** What a region is drawn as. */
export function shapeOwner(region) {
  return region.role === "coarse" ? region.parent : region;
}

export function exactLeaves(region) {
  return region.role === "leaf" ? [region] : region.children.flatMap(exactLeaves);
}

/** The state or country that holds a leaf; where there is no such level, what it is drawn as. */
export function areaOf(leaf) {
  return lineage(leaf).find(({ role }) => role === "area") ?? shapeOwner(leaf);
}

/** A name that can stand alone: many countries have a province called "Central". */
export function fullName(region) {
  const country = lineage(region.parent).find(({ level, parent }) => level === "country" && parent);
  const isPlain = !country || region.role === "coarse" || country.name === region.name;
  return isPlain ? shortName(region) : `${shortName(region)} in ${country.name}`;
}

/** A name short enough for a map: "Dallas-Fort Worth-Arlington, TX" is "Dallas". */
export function shortName({ name, level }) {
  return level === "metro" ? name.split(/[-,/]/)[0] : name.replace(/^the /, "");
}
