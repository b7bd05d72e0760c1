// The frame of the page: the stop, the robot's state, the open request, and the tabs.

import * as api from "./api.js";
import { $, $$, on, say, sentence, show, toast } from "./dom.js";
import { release } from "./driving.js";
import { follow } from "./follow.js";
import { onUpdate, page, update } from "./store.js";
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

function status({ lab, lost, task }) {
  if (lost) return ["Offline", "bad"];
  if (!lab || !task) return ["Connecting", ""];
  if (lab.request) return ["Waiting", "bad"];
  if (lab.paused) return ["Paused", "bad"];
  if (lab.activity !== "idle") return [sentence(lab.activity).slice(0, -1), "good"];
  if (lab.robot.stopped) return ["Stopped", "bad"];
  if (!lab.robot.connected) return ["No robot", "bad"];
  return [task.simulated ? "Simulated" : "Ready", ""];
}

function trouble({ lab, lost, task, tab }) {
  if (lost || !lab) return lost;
  if (lab.request && lab.notices.at(-1)?.startsWith("Meanwhile")) return lab.notices.at(-1);
  if (lab.activity !== "idle") return lab.paused && `Paused: ${lab.paused}`;
  return lab.robot.trouble ?? lab.error ?? (tab === "run" && task?.problem);
}

onUpdate(({ lab, task, tab }) => {
  if (task && !tab) {
    const ready = !task.problem && !task.stale && (task.simulated || task.calibration);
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
