// The frame of the page: the stop, the robot's state, the open request, and the tabs.

import * as api from "./api.js";
import { $, $$, on, say, sentence, show, toast } from "./dom.js";
import { release } from "./driving.js";
import { follow } from "./follow.js";
import { onUpdate, page, staleParts, update } from "./store.js";
import "./charts.js";
import "./going.js";
import "./replay.js";
import "./running.js";
import "./setup.js";
import "./side.js";

function stop() {
  api.post("stop").catch((error) => toast(`the stop was NOT delivered: ${error.message}`));
  release();
}
// On the press, not the release. The click is for keyboards.
$("#stop").addEventListener("pointerdown", stop);
$("#stop").addEventListener("click", (event) => event.detail || stop());
addEventListener("keydown", (event) => event.key === "Escape" && stop());

on("#rearm", () => api.post("rearm"));
on("#ready", () => api.post("ready", { request: page.lab.request.id }));
for (const { dataset: { tab } } of $$("[data-tab]")) {
  on(`[data-tab=${tab}]`, () => update({ tab, roundNumber: null, moment: null, pictureTrouble: null }));
}
for (const box of $$("[data-layer]")) {
  box.addEventListener("change", () => update({ layers: { ...page.layers, [box.dataset.layer]: box.checked } }));
}

/** Return why no run of the task can start, if that is so. */
function hindrance(task) {
  const stale = "the camera has new coordinates, so the course may lie elsewhere; check it under Set up";
  return task.problem ?? (staleParts().length ? stale : null);
}

function status({ lab, lost, task, tab }) {
  if (lost) return ["Offline", "bad"];
  if (!lab || !task) return ["Connecting", ""];
  if (lab.request) return ["Waiting", "bad"];
  if (lab.paused) return ["Paused", "bad"];
  if (lab.activity !== "idle") return [sentence(lab.activity).slice(0, -1), "good"];
  if (lab.robot.stopped) return ["Stopped", "bad"];
  if (!lab.robot.connected) return ["No robot", "bad"];
  if (tab === "run" && hindrance(task)) return ["Not ready", "bad"];
  return [task.simulated ? "Simulated" : "Ready", ""];
}

function trouble({ lab, lost, task, tab, draft }) {
  if (lost || !lab) return lost;
  if (lab.request && lab.notices.at(-1)?.startsWith("Meanwhile")) return lab.notices.at(-1);
  if (lab.activity !== "idle") return lab.paused && `Paused: ${lab.paused}`;
  const unsaved = draft.length ? "what you last drew under Set up is not saved; a run uses the course shown here" : null;
  return lab.robot.trouble ?? (tab === "run" && task ? hindrance(task) ?? unsaved : null) ?? lab.error;
}

onUpdate(({ lab, task, tab }) => {
  if (task && !tab) {
    const ready = !hindrance(task) && (!task.has_camera || task.calibration);
    return update({ tab: ready ? "run" : "setup" });
  }
  const [state, tone] = status(page), problem = trouble(page), request = !page.lost && lab?.request;
  say("#task-name", task?.name ?? "");
  say("#status", state);
  $("#status").className = `chip ${tone}`;
  show("#rearm", lab?.robot.stopped && lab.activity === "idle");
  show("#trouble", problem);
  if (problem) say("#trouble", sentence(problem));
  show("#request", request);
  if (request) {
    say("#request-text", sentence(request.text.replace(/^Put the robot at .*/, "Put the robot on the dashed arrow")));
    say("#ready", request.text.startsWith("Put the robot") ? "The robot is back at the start" : "Done, carry on");
  }
  show("main", tab);
  for (const button of $$("[data-tab]")) button.setAttribute("aria-selected", button.dataset.tab === tab);
  for (const panel of $$("[data-panel]")) panel.hidden = panel.dataset.panel !== tab;
});

follow();
