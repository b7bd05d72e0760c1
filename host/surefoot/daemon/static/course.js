// Changing the course. A change is { part, from, to, coordinates }: one shape or start put in the
// place of another, where a wall or keep-out has only one of the two. So it can be made, or undone,
// on top of whatever another device has saved meanwhile.

import * as api from "./api.js";
import { forTaskOnShow, page, reloadTask, same, update } from "./store.js";

const NEEDED = ["bounds", "goal", "start"];
export const ADDED = { walls: "wall", forbidden: "keep-out" }; // parts that gain a shape at a time
const undoings = []; // for each save from this page, the changes that take it back
let saving = Promise.resolve();

function applied(course, { part, from, to }) {
  if (!ADDED[part]) return { ...course, [part]: to };
  const at = course[part].findLastIndex((shape) => same(shape, from));
  return { ...course, [part]: [...course[part].filter((_, index) => index !== at), ...(to ? [to] : [])] };
}

const savedCourse = () => page.task?.course ?? { forbidden: [], walls: [] };

/** Return the saved course with the draft on top. */
export const draftedCourse = () => page.draft.reduce(applied, savedCourse());
export const missingParts = () => NEEDED.filter((part) => !draftedCourse()[part]);
export const canUndo = () => page.draft.length + undoings.length > 0;

/** Tell whether a change would overwrite a part that it has not seen. */
function clashes(changes) {
  let course = savedCourse();
  return changes.some((change) => {
    const seen = ADDED[change.part] || same(course[change.part], change.from);
    course = applied(course, change);
    return !seen;
  });
}

/** Save changes, and return those that take them back. */
async function save(changes) {
  const { course, stale, coordinates: now } = page.task, coordinates = {};
  for (const { part, coordinates: madeIn } of changes) {
    // A new wall or keep-out says nothing of those that are there already.
    if (madeIn && (!ADDED[part] || madeIn !== now)) coordinates[part] = madeIn;
  }
  await forTaskOnShow(api.put, "course", { ...changes.reduce(applied, savedCourse()), coordinates });
  const undoing = ({ part, from, to }) => ({ part, from: to, to: from, coordinates: from && (stale[part] ?? now) });
  return course ? changes.map(undoing).reverse() : [];
}

async function saveDraft() {
  const { draft } = page;
  if (!draft.length || missingParts().length) return update({ refusal: null });
  try {
    const undoing = await save(draft);
    if (undoing.length) undoings.push(undoing);
    update({ draft: [], refusal: null });
  } catch (error) {
    // Moving a course takes several strokes, so a draft stays. A lone addition is simply refused.
    const lone = draft.length === 1 && draft[0].to && ADDED[draft[0].part];
    if (!lone) return update({ refusal: error.message });
    update({ draft: [], refusal: null });
    throw new Error(`that ${lone} was not added: ${error.message}`);
  }
}

/** Do one thing at a time to the course, each on the task as it is by then. */
function inTurn(work) {
  const done = saving.then(reloadTask).then(work);
  saving = done.catch(() => {});
  return done;
}

function refuseClash(changes) {
  if (!clashes(changes)) return;
  update({ draft: [], refusal: null });
  throw new Error("that part of the course has been changed elsewhere meanwhile, and is left as it is now shown");
}

const make = (changes) => inTurn(() => {
  refuseClash([...page.draft, ...changes]);
  update({ draft: [...page.draft, ...changes] });
  return saveDraft();
});

export function drawPart(part, sketch) {
  const from = ADDED[part] ? undefined : draftedCourse()[part];
  const to = part === "bounds" || part === "goal" ? [sketch] : sketch;
  return make([{ part, from, to, coordinates: page.task.coordinates }]);
}

export const removeAll = (part) => make(draftedCourse()[part].map((from) => ({ part, from })));

export const undoCourse = () => inTurn(async () => {
  if (page.draft.length) {
    update({ draft: page.draft.slice(0, -1) });
    refuseClash(page.draft);
    return saveDraft();
  }
  const changes = undoings.pop();
  if (!changes) return;
  refuseClash(changes);
  await save(changes).catch((error) => {
    undoings.push(changes);
    throw error;
  });
});

/** Tie every part, as it is now shown, to the camera's coordinates. */
export const keepCourse = () => forTaskOnShow(api.put, "course", { ...savedCourse(), coordinates: page.task.coordinates });
