// Keeps the store up to date. Each loop waits for its last answer, so a slow link builds no queue.

import * as api from "./api.js";
import { backdrop, isSideView, isIdle, page, reloadTask, runOnShow, same, setPicture, staleParts, update } from "./store.js";

async function repeat(seconds, step) {
  for (;;) {
    const failed = document.hidden ? false : await step().then(() => false, () => true);
    await new Promise((resolve) => setTimeout(resolve, failed ? 1000 : 1000 * seconds));
  }
}

let taskLoadedAt = 0;

async function followLab() {
  try {
    const lab = await api.get("state", 3), before = page.lab;
    const changed = lab.activity !== before?.activity || lab.run !== before?.run;
    update({ lab, lost: null });
    if (changed || (lab.activity === "idle" && Date.now() > taskLoadedAt + 3000)) {
      taskLoadedAt = Date.now();
      await reloadTask();
    }
  } catch (error) {
    update({ lost: error.message });
  }
}

let roundFetched;

/** Tell whether a run that is over would hide the course that Start now drives. */
function hidesNextCourse(run) {
  const { tab, task } = page, changed = ["course", "features", "edits"].some((key) => !same(run[key], task?.[key]));
  return tab === "run" && isIdle() && (changed || staleParts().length > 0);
}

async function followRun() {
  const name = runOnShow();
  if (page.run && page.run.name !== name) update({ run: null, round: null, model: null });
  if (!name) return;
  const run = await api.get(api.runPath(name)).catch((error) => {
    update({ pictureTrouble: error.message });
    throw error;
  });
  if (hidesNextCourse(run)) return page.run && update({ run: null, round: null, model: null });
  const number = Math.min(page.roundNumber ?? Infinity, run.rounds.length - 1);
  const wanted = JSON.stringify([name, number, run.rounds[number]]);
  let round = number < 0 ? null : page.round;
  if (number >= 0 && (wanted !== roundFetched || !round)) {
    round = { number, ...await api.get(`${api.runPath(name)}/rounds/${number}`) };
  }
  roundFetched = wanted;
  if (name === runOnShow()) update({ run, round });
}

const fetched = {};

/** Fetch a layer when its path or its version changes. */
async function refresh(layer, path, version) {
  const wanted = JSON.stringify([path, version]);
  if (fetched[layer] === wanted) return;
  if (!path || page.pictures[layer]?.path !== path) setPicture(layer, null);
  fetched[layer] = null;
  if (path) setPicture(layer, { ...await api.file(path), path });
  fetched[layer] = wanted;
}

async function followBackdrop() {
  const { path, live } = backdrop();
  try {
    await refresh("backdrop", path, live ? Date.now() : page.task?.version);
    if (page.pictureTrouble && path) update({ pictureTrouble: null });
  } catch (error) {
    update({ pictureTrouble: error.message });
    throw error;
  }
}

let modelFetched = { at: 0 };

async function followModel() {
  const { run, task, tab, layers } = page;
  const base = run && api.runPath(run.name), floor = run && !isSideView() && run.rounds.length > 0;
  const preview = tab === "setup" && page.terrainFound && "terrain.png";
  const edited = preview && [page.terrainFound, task.version];
  await refresh("terrain", floor ? `${base}/terrain.png` : preview, edited).catch((error) => {
    if (!preview) throw error;
    update({ terrainFound: null }); // terrains that a run would not find must not stay on show
  });
  if (!floor || !layers.values) await refresh("values", null);
  if (!floor || !layers.learned) await refresh("learned", null);
  // The daemon has to think about these, so they are asked for sparingly.
  const version = JSON.stringify([run?.name, run?.rounds.length, run?.rounds.at(-1), layers]);
  const fresh = page.model && (version === modelFetched.version || Date.now() < modelFetched.at + 1500);
  if (!run?.rounds.length || fresh) return;
  const model = await api.get(`${base}/model`);
  if (page.run?.name === run.name) update({ model });
  if (floor && layers.learned) {
    const learned = await api.get(`${base}/learned`).catch((error) => ({ trouble: error.message }));
    if (page.run?.name === run.name) update({ learned });
    await refresh("learned", learned.trouble ? null : `${base}/learned.png`, version);
  }
  if (floor && layers.values) await refresh("values", `${base}/values.png`, version);
  modelFetched = { version, at: Date.now() };
}

export function follow() {
  repeat(0.15, followLab);
  repeat(0.15, followRun);
  repeat(0.08, followBackdrop);
  repeat(0.2, followModel);
}
