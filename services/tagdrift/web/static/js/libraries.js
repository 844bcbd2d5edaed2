// The vendored libraries, and the data that page.py writes into the page.

export const html = htm.bind(preact.h);
export const { useEffect, useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } =
  preactHooks;
export const embedded = JSON.parse(document.getElementById("data").textContent);
export const isLive = embedded.documents === null;
