// The data that page.py writes into the page. A report has `documents`; a served page has none.

export const embedded = JSON.parse(document.getElementById("data").textContent);
export const isServed = embedded.documents === null;
