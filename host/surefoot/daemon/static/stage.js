// The picture and its overlays. The floor is in metres with y upward, so y is negated for SVG.

import { ADDED, draftedCourse } from "./course.js";
import { $, html, key, redraw, say, sentence, show, svg } from "./dom.js";
import { backdrop, isSideView, onUpdate, same, staleParts } from "./store.js";

let zero = [0, 0]; // a round place near the picture, since SVG has only single precision

const onStage = ([x, y]) => [x - zero[0], zero[1] - y];
const points = (places) => places.map(onStage).join(" ");

function shape({ box, circle, polygon }, name) {
  if (circle) return svg("circle", { class: name, cx: onStage(circle)[0], cy: onStage(circle)[1], r: circle[2] });
  const corners = polygon ?? [[box[0], box[1]], [box[2], box[1]], [box[2], box[3]], [box[0], box[3]]];
  return svg("polygon", { class: name, points: points(corners) });
}

function arrow([x, y, heading], name, size) {
  const outline = [[1, 0], [-0.7, 0.65], [-0.35, 0], [-0.7, -0.65]].map((p) => p.map((n) => n * size));
  const transform = `translate(${onStage([x, y]).join(" ")}) rotate(${(-heading * 180) / Math.PI})`;
  return svg("polygon", { class: name, points: outline.join(" "), transform });
}

function label([x, y], text, size) {
  const transform = `translate(${onStage([x, y]).join(" ")}) scale(${size / 16})`;
  return svg("text", { transform, y: -10, "font-size": 16 }, text);
}

/** `look(part, value)` gives the classes that mark a shape as unsaved, or as still to be checked. */
function courseShapes(course, size, look) {
  const areas = ["bounds", "forbidden", "walls", "goal"];
  const shapes = areas.flatMap((part) => (course[part] ?? []).map((one) => shape(one, look(part, one))));
  return course.start ? [...shapes, arrow(course.start, look("start", course.start), 1.3 * size)] : shapes;
}

function featureShapes({ obstacles = [], dropout = [] }, size, look) {
  return [
    ...dropout.map((one) => shape(one, look("dropout"))),
    ...obstacles.flatMap(({ outline, middle, height }) => [
      shape({ polygon: outline }, look("obstacles")),
      svg("polyline", { class: "riser", points: points([outline[0], outline.at(-1)]) }),
      label(middle, `${Number(height.toFixed(3))} m`, size),
    ]),
  ];
}

/** Return each correction's area, and the places that name its terrains, joined for a merge. */
const editShapes = (edits, size, name) => edits.flatMap(({ area = [], merge, like }) => [
  ...area.map((one) => shape(one, name)),
  ...[merge, like].filter(Boolean).map((at) => shape({ circle: [...at, size / 4] }, name)),
  ...(merge ? [svg("polyline", { class: name, points: points([merge, like]) })] : []),
]);

/** Draw a run's own course, or else the saved one. Only Set up shows what is not saved. */
function drawCourse({ run, task, tab, draft }, size) {
  const { course = {}, features = {}, edits = [] } = run ?? task, editing = tab === "setup" && !run;
  const stale = run ? [] : staleParts(), unsaved = editing ? draft : [];
  const isUnsaved = (part, value) => unsaved.some((one) => one.part === part && (!ADDED[part] || same(one.to, value)));
  const look = (part, value) => `${part} ${isUnsaved(part, value) ? "unsaved" : stale.includes(part) ? "unchecked" : ""}`;
  redraw("#course", [course, features, edits, editing, stale, unsaved, size, zero], () => [
    ...featureShapes(features, size, look),
    ...editShapes(editing ? edits : [], size, look("edits")),
    ...courseShapes(editing ? draftedCourse() : course, size, look),
  ]);
}

function place(selector, picture, raw) {
  show(selector, picture);
  const image = $(selector);
  if (!picture) return;
  const [left, right, bottom, top] = picture.extent, [x, y] = onStage([left, top]);
  const box = { x, y: raw ? 0 : y, width: right - left, height: top - bottom };
  for (const [name, value] of Object.entries({ ...box, href: picture.url })) {
    if (image.getAttribute(name) !== String(value)) image.setAttribute(name, value);
  }
  if (selector === "#backdrop") $("#stage").setAttribute("viewBox", Object.values(box).join(" "));
}

/** Return where a pointer is: metres on the floor, or pixels with y negated on the raw picture. */
export function placeOf(event) {
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform($("#stage").getScreenCTM().inverse());
  const { x, y, width, height } = $("#stage").viewBox.baseVal;
  const within = (value, least, span) => Math.min(Math.max(value, least), least + span);
  return [zero[0] + within(at.x, x, width), zero[1] - within(at.y, y, height)].map((n) => Number(n.toFixed(3)));
}

function learnedKey({ trouble, grounds, mattered }) {
  if (trouble) return [`There is no such map: ${trouble}.`];
  return [
    ...grounds.map(({ name, colour, drives }) => key([[`${name}: ${drives}`, colour]])),
    html("p", {}, mattered.length > 0 ? `What mattered: ${mattered.join("; ")}.` : "No feature has been shown to matter."),
  ];
}

onUpdate((page) => {
  const { path, raw, live } = backdrop(), { layers, run, round } = page;
  const picture = page.pictures.backdrop?.path === path ? page.pictures.backdrop : null;
  const [left, right, bottom] = picture?.extent ?? [0, 1, 0];
  const floor = Boolean(picture && !raw), size = (right - left) / 42;
  zero = [left, bottom].map((n) => 100 * Math.round(n / 100));
  show("#stage", picture);
  show("#layers", floor && run);
  show("#value-key", layers.values);
  $("#stage").classList.toggle("drawing", Boolean(page.tool || page.sending));
  $("#stage").classList.toggle("stale", Boolean(live && (page.pictureTrouble || page.lost)));
  place("#backdrop", picture, raw);
  place("#terrain", floor && (!run || (layers.terrain && !layers.values && !layers.learned)) && page.pictures.terrain);
  place("#learned", floor && layers.learned && page.pictures.learned);
  show("#learned-key", floor && run && layers.learned && page.learned);
  if (page.learned) redraw("#learned-key", page.learned, () => learnedKey(page.learned));
  place("#values", floor && layers.values && page.pictures.values);

  if (floor) drawCourse(page, size);
  else redraw("#course", null, () => []);
  const poses = floor && round?.poses ? round.poses.slice(0, (page.moment ?? Infinity) + 1) : [];
  const trips = page.moment === null ? round?.trips ?? [] : []; // those that followed the episode
  redraw("#track", [poses, trips, layers.path, size, zero], () => poses.length === 0 ? [] : [
    svg("polyline", { class: "path", points: layers.path ? points(poses) : "" }),
    ...(layers.path ? trips : []).map((trip) => svg("polyline", { class: "trip", points: points(trip) })),
    arrow((trips.at(-1) ?? poses).at(-1), "robot", size),
  ]);
  redraw("#sketch", [page.sketch, page.taps, size], () => [
    ...page.taps.flatMap((tap, at) => [shape({ circle: [...tap, size / 5] }, "sketch"), label(tap, `${at + 1}`, size)]),
    ...(page.sketch ? [Array.isArray(page.sketch) ? arrow(page.sketch, "robot", size) : shape(page.sketch, "sketch")] : []),
  ]);

  const empty = page.tab === "past" && page.runs.length === 0 ? "No run has been recorded here yet." : "";
  const trouble = page.pictureTrouble && (path || page.tab === "past") && !(isSideView() && !live);
  say("#view-note", trouble ? sentence(page.pictureTrouble) : page.hint || empty);
});
