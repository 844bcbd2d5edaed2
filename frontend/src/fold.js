// The spelling under which a topic is counted.

import { embedded } from "./embedded.js";

/** JavaScript cannot fold case, so the table of letters comes from `tagdrift.spelling.fold`. */
export function fold(typed) {
  const once = (text) =>
    Array.from(text.normalize("NFKC"), (letter) => embedded.folding[letter] ?? letter).join("");
  return once(once(typed.trim()).replace(/^#+/, ""));
}
