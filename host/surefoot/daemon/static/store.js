// All that the page knows. Whatever changes it calls `update`.

import * as api from "./api.js";

export const page = {
  task: null,
  lab: null,
  lost: null, // why the daemon cannot be reached
  runs: [],
  tab: null,
  chosen: null, // the past run being replayed
  run: null, // the summary of the run on show
  model: null,
  round: null,
  roundNumber: null, // null follows the latest
  moment: null, // null is the end of the round
  layers: { terrain: true, learned: false, values: false, path: true },
  pictures: {},
  pictureTrouble: null,
  tool: null,
  draft: [], // changes to the course that are not saved yet
  refusal: null, // why the daemon refused them
  terrainFound: null, // when
  hint: null,
  taps: [],
  sending: false, // taps are then places to go to
  sketch: null,
};

const renderers = [];
export const onUpdate = (render) => renderers.push(render);

export function update(changes = {}) {
  Object.assign(page, changes);
  for (const render of renderers) {
    try {
      render(page);
    } catch (error) { // a fault in one part must not freeze the others
      reportError(error);
    }
  }
}

export function setPicture(layer, picture) {
  const old = page.pictures[layer];
  if (old) setTimeout(() => URL.revokeObjectURL(old.url), 1000);
  if (old || picture) update({ pictures: { ...page.pictures, [layer]: picture } });
}

let asked = 0, answered = 0;

export async function reloadTask() {
  const number = ++asked;
  const [task, runs] = await Promise.all([api.get("task"), api.get("runs")]);
  if (number < answered) return; // a later answer has overtaken this one
  answered = number;
  update({ task, runs });
}

/** Send a request that holds only for the task on show, and then show the task as it is. */
export const forTaskOnShow = (send, path, body) => send(`${path}?version=${page.task.version}`, body).finally(reloadTask);

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** Return the parts of the course that were made under an earlier calibration. */
export const staleParts = () => Object.keys(page.task?.stale ?? {});

export const isIdle = () => page.lab?.activity === "idle";

export function runOnShow() {
  if (page.tab === "past") return page.chosen ?? page.runs[0] ?? null;
  return page.tab === "run" ? page.lab?.run ?? null : null;
}

export const isSideView = () => Boolean((page.run ?? page.task)?.side_view);

export const roundName = () => (page.run ?? page.task)?.round_name;

/** Return the API's path of the picture behind the overlays, and whether it is live. */
export function backdrop() {
  const { task, run, tab, tool } = page;
  if (run && (tab === "past" || run.simulated)) {
    return isSideView() ? {} : { path: `${api.runPath(run.name)}/floor.jpg` };
  }
  if (!task || tab === "past") return {};
  if (!task.has_camera) return isSideView() ? {} : { path: "floor.jpg" };
  const raw = isSideView() || !task.calibration || tool === "corners";
  return { path: raw ? "camera.jpg" : "floor.jpg", live: true, raw };
}
