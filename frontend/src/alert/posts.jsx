// The posts that say why, with the topic's words marked.

import { fold } from "../fold.js";
import { Card } from "../parts.jsx";

export function Posts({ alert: { posts, topic, related, kind }, overview: { simulated, totals } }) {
  const names = new Set([topic, ...related].map(({ name }) => name));
  const marked = (text) =>
    text
      .split(/(#?[\p{L}\p{M}\p{N}_]+)/u)
      .map((piece, at) => (at % 2 && names.has(fold(piece)) ? <mark>{piece}</mark> : piece));
  const gone = totals
    ? "The replay's report.html and alerts.jsonl have the text."
    : "The text is no longer kept: it expires a day after the close.";
  return (
    <Card
      id="posts"
      title="What people said"
      hint={`Representative posts from where it ${kind === "onset" ? "broke out" : "gained"}.`}
    >
      {!posts.length && <p>No post with text is left to show.</p>}
      <ul class="posts">
        {posts.map(({ id, url, terms, text }) => (
          <li>
            {text ? <blockquote dir="auto">{marked(text)}</blockquote> : <p class="hint">{gone}</p>}
            <p class="terms">
              {terms.map((term) => (
                <bdi class="badge">{term}</bdi>
              ))}
              {url?.startsWith("https://") && !simulated ? (
                <a href={url} target="_blank" rel="noreferrer">
                  Open the post
                </a>
              ) : (
                <bdi class="hint">Post {id}</bdi>
              )}
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}
