// The learning curve, and the model: outcome clouds for driving, rules for climbing.

import { html, key, redraw, say, show, svg } from "./dom.js";
import { isSideView, onUpdate, roundName } from "./store.js";

const UNDER_WAY = "#9cc7e6";

const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, `${words}`);
const rule = (x1, y1, x2, y2) => svg("line", { x1, y1, x2, y2, stroke: "#dfe3e8" });

function curve({ rounds, most_rounds, endings }) {
  const measure = rounds.some((round) => "seconds" in round) ? "seconds" : "steps", heights = rounds.map((round) => round[measure] ?? 0);
  const top = 10 * Math.ceil(heights.reduce((a, b) => Math.max(a, b), 1) / 10);
  const count = Math.max(rounds.length, Math.min(most_rounds, 20)), width = 330 / count;
  const bars = rounds.map((round, at) => svg("rect", {
    x: 34 + (at + 0.1) * width, width: 0.8 * width, y: 130 - (110 * heights[at]) / top,
    height: (110 * heights[at]) / top, fill: endings[round.end]?.[1] ?? UNDER_WAY,
  }));
  const grid = [0, 0.5, 1].flatMap((share) =>
    [rule(34, 130 - 110 * share, 364, 130 - 110 * share), text(29, 134 - 110 * share, "end", top * share)]);
  return [
    svg("svg", { class: "chart", viewBox: "0 0 372 164" }, ...grid, ...bars,
      text(0, 10, "start", measure), text(34 + width / 2, 144, "middle", 1),
      text(199, 158, "middle", roundName()), text(364 - width / 2, 144, "middle", count)),
    key(Object.values(endings).slice(0, 3)),
  ];
}

function cloudPanel(action, clouds, colourOf) {
  const sizes = clouds.flatMap((cloud) => cloud.outcomes.map(([ahead, left]) => Math.max(ahead, -2.6 * ahead, 2.1 * Math.abs(left))));
  const reach = Math.ceil(Math.max(0.005, ...sizes) * 100) / 100, scale = 130 / reach;
  const marks = clouds.flatMap(({ terrain, outcomes }) => outcomes.map(([ahead, left, turn]) => svg("path", {
    d: "M-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0M2 0h9", fill: colourOf(terrain), stroke: colourOf(terrain), opacity: 0.55,
    transform: `translate(${60 + ahead * scale} ${75 - left * scale}) rotate(${(-turn * 180) / Math.PI})`,
  })));
  return html("div", {}, html("h3", {}, action), svg("svg", { class: "chart", viewBox: "0 0 220 160" },
    rule(0, 75, 220, 75), rule(60, 0, 60, 145), rule(190, 0, 190, 145), text(60, 157, "middle", 0),
    text(190, 157, "middle", `${Math.round(reach * 1000)} mm`), ...marks,
    svg("polygon", { points: "67,75 55,70 55,80", fill: "#1c2430" })));
}

function outcomeClouds({ actions, terrains, clouds }, palette) {
  const colourOf = (terrain) => palette[terrain % palette.length];
  return [
    html("p", { class: "note" }, "The robot starts at the black arrow. Each dot is where one step left it, and the stroke is the way it then faced."),
    html("div", { class: "clouds" }, ...actions.map((action) =>
      cloudPanel(action, clouds.filter((cloud) => cloud.action === action), colourOf))),
    key(terrains.map((terrain) => [`terrain ${terrain}`, colourOf(terrain)])),
  ];
}

const table = (rows, headed) => html("div", { class: "scroll" }, html("table", {}, ...rows.map((row, at) =>
  html("tr", {}, ...row.map((cell) => html(headed && at === 0 ? "th" : "td", {}, cell))))));

function rulesAndPlan({ rules, plan }) {
  const subjects = Object.entries(rules).flatMap(([subject, own]) =>
    [html("h3", {}, subject), table(own.map(([guard, constraint, meaning]) => [constraint, meaning, guard]))]);
  if (subjects.length === 0) return [html("p", { class: "note" }, "There are none until the first trial has ended.")];
  return [...(plan.length > 1 ? [html("h3", {}, "The best way up so far"), table(plan, true)] : []), ...subjects];
}

onUpdate(({ run, model, task }) => {
  show("#curve-card", run?.rounds.length);
  show("#model-card", run && model);
  if (run) redraw("#curve", run.rounds, () => curve(run));
  if (!run || !model) return;
  say("#model-title", isSideView() ? "Rules" : "Outcome clouds");
  redraw("#model", model, () => (isSideView() ? rulesAndPlan(model) : outcomeClouds(model, task.palette)));
});
