#pragma once

/// \file
/// The fixed text of htmlPage(), before and after the graph's JSON.

#include <string_view>

namespace carob::detail {

inline constexpr std::string_view htmlPageStart = R"html(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>Object graph</title>
<style>
:root { color-scheme: light dark; --line: #8885; --key: #0550ae; --string: #116329; --number: #953800;
        --constant: #8250df; --faint: #59636e; --current: #fff3b0; }
@media (prefers-color-scheme: dark) {
  :root { --key: #79c0ff; --string: #7ee787; --number: #ffa657; --constant: #d2a8ff; --faint: #9198a1;
          --current: #4d4000; }
}
body { margin: 0; height: 100vh; display: flex; flex-direction: column; font: 14px/1.5 system-ui, sans-serif; }
header { display: flex; flex-wrap: wrap; gap: 8px 12px; align-items: center; padding: 10px 16px;
         border-bottom: 1px solid var(--line); }
h1 { flex: 1 1 240px; margin: 0; font-size: 16px; overflow-wrap: anywhere; }
input, button { font: inherit; padding: 3px 10px; }
input { flex: 0 1 300px; min-width: 0; }
#status, .index, #results small { color: var(--faint); }
#panes { flex: 1; min-height: 0; display: flex; font: 13px/1.6 ui-monospace, monospace; }
main { flex: 2; overflow: auto; padding: 10px 16px; }
#results { flex: 1; overflow: auto; border-left: 1px solid var(--line); }
#results:empty { display: none; }
#results a { display: block; padding: 4px 12px; color: inherit; text-decoration: none; overflow-wrap: anywhere;
             border-bottom: 1px solid var(--line); }
#results a:hover, .current { background: var(--current); }
#results small { display: block; }
@media (max-width: 700px) { #panes { flex-direction: column-reverse; } }
details > div { margin-left: 4px; padding-left: 12px; border-left: 1px solid var(--line); }
summary { cursor: pointer; }
summary, .leaf { min-width: 32ch; overflow-wrap: anywhere; white-space: pre-wrap; }
.leaf { padding-left: 14px; max-height: 12em; overflow-y: auto; }
.key { color: var(--key); } .string { color: var(--string); } .number, .other { color: var(--number); }
.constant { color: var(--constant); } .container { font-weight: 600; }
</style>
<header>
  <h1></h1>
  <span id="status" role="status"></span>
  <input id="search" type="search" placeholder="Search keys, values and classes" aria-label="Search">
  <button id="collapse">Collapse all</button>
</header>
<div id="panes"><main></main><nav id="results" aria-label="Search results"></nav></div>
<script id="graph" type="application/json">)html";

inline constexpr std::string_view htmlPageEnd = R"html(</script>
<script>
"use strict";
const byId = id => document.getElementById(id);
const graph = JSON.parse(byId("graph").textContent);
const nodes = graph.nodes.map(([style, text, parent, position, targets = [], keys]) =>
  ({style, text, parent, position, targets, keys}));
const getKey = (node, position) => nodes[node].keys?.[position] ?? String(position);
const rowBatchSize = 500, maxResultCount = 200;

function createElement(tag, className, ...content) {
  const result = document.createElement(tag);
  result.className = className;
  result.append(...content);
  return result;
}

// An edge is [node, position], or [] for the root.
const getTreeEdge = node => node === 0 ? [] : [nodes[node].parent, nodes[node].position];
const getRowId = edge => ["at", ...edge].join("-");

function getSteps(edge, limit = Infinity) {
  const steps = [];
  for (; edge.length && steps.length < limit; edge = getTreeEdge(edge[0])) steps.push(edge);
  return steps.reverse();
}

function formatPath(edge) {
  const steps = getSteps(edge, 12);
  return (steps[0]?.[0] ? "…" : "") + (steps.map(step => getKey(...step)).join(".") || "(root)");
}

function createLink(edge, ...content) {
  const link = createElement("a", "", ...content);
  link.href = "#" + getRowId(edge);
  link.onclick = () => reveal(edge);
  return link;
}

function createRow(edge) {
  const index = edge.length ? nodes[edge[0]].targets[edge[1]] : 0, node = nodes[index];
  const key = edge.length ? [createElement("span", nodes[edge[0]].keys ? "key" : "index", getKey(...edge)), ": "] : [];
  const value = createElement("span", node.style, node.text);
  let row;
  if (node.targets.length === 0) {
    row = createElement("div", "leaf", ...key, value);
  } else if (getRowId(getTreeEdge(index)) !== getRowId(edge)) {
    row = createElement("div", "leaf", ...key, createLink(getTreeEdge(index), "→ " + node.text));
    row.lastChild.title = formatPath(getTreeEdge(index));
  } else {
    row = createElement("details", "", createElement("summary", "", ...key, value), createElement("div", ""));
    row.dataset.node = index;
    row.ontoggle = () => row.open && appendRows(row, 0);
  }
  row.id = getRowId(edge);
  return row;
}

// Rows are created on demand, so that a large file opens quickly.
function appendRows(row, position) {
  const node = Number(row.dataset.node), list = row.lastChild, count = nodes[node].targets.length;
  const shown = Number(row.dataset.shown ?? 0), end = Math.min(count, position + rowBatchSize);
  if (position < shown) return;
  list.querySelector(":scope > button")?.remove();
  for (let next = shown; next < end; ++next) list.append(createRow([node, next]));
  row.dataset.shown = end;
  if (end < count)
    list.appendChild(createElement("button", "", `Show more (${count - end} left)`)).onclick = () => appendRows(row, end);
}

function reveal(edge) {
  let row = byId("at");
  for (const step of getSteps(edge)) {
    appendRows(row, step[1]);
    row.open = true;
    row = byId(getRowId(step));
  }
  if (row.dataset.node) appendRows(row, 0);
  row.open = true;
  document.querySelector(".current")?.classList.remove("current");
  const line = row.dataset.node ? row.firstChild : row;
  line.classList.add("current");
  line.scrollIntoView({block: "center"});
}

function revealLocation() {
  const [node, position] = location.hash.split("-").slice(1).map(Number);
  reveal(nodes[node]?.targets[position] === undefined ? [] : [node, position]);
}

function search() {
  const query = byId("search").value.trim().toLowerCase(), found = [];
  const matches = text => text?.toLowerCase().includes(query);
  if (query) {
    const hits = nodes.map(node => matches(node.text));
    if (hits[0]) found.push([[], 0]);
    nodes.forEach((node, index) => node.targets.forEach((target, position) => {
      const isLink = nodes[target].targets.length && getRowId(getTreeEdge(target)) !== getRowId([index, position]);
      if ((hits[target] && !isLink) || matches(node.keys?.[position])) found.push([[index, position], target]);
    }));
  }
  byId("results").replaceChildren(...found.slice(0, maxResultCount).map(([edge, target]) => createLink(edge,
    createElement("span", nodes[target].style, nodes[target].text.slice(0, 120)), createElement("small", "", formatPath(edge)))));
  byId("status").textContent = !query ? `${nodes.length} values`
    : `${found.length} found` + (found.length > maxResultCount ? `, first ${maxResultCount} shown` : "");
}

document.title = document.querySelector("h1").textContent = graph.title;
document.querySelector("main").append(createRow([]));
byId("search").oninput = search;
byId("search").onkeydown = event => { if (event.key === "Enter") byId("results").firstChild?.click(); };
byId("collapse").onclick = () => document.querySelectorAll("details details").forEach(row => row.open = false);
onhashchange = revealLocation;
revealLocation();
search();
</script>
</html>
)html";

} // namespace carob::detail
