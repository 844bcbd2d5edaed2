// How a topic is written, and where its page is.

import { link } from "./route.js";

export const KINDS = { hashtag: "Hashtag", word: "Word", group: "Group", stream: "Stream" };

export function topicLabel({ kind, name }) {
  return { hashtag: `#${name}`, word: `"${name}"`, stream: "The whole stream" }[kind] ?? name;
}

export function topicParts({ kind, name }) {
  return kind === "stream" ? [kind] : [kind, name];
}

export function topicLink(topic, query) {
  return link(["topics", ...topicParts(topic)], query);
}

export function TopicLink({ topic, query, class: kind }) {
  return (
    <a class={kind} href={topicLink(topic, query)}>
      <bdi>{topicLabel(topic)}</bdi>
    </a>
  );
}
