// Sending the robot to the places that are tapped, with what the run on show has learned.

import * as api from "./api.js";
import { $, on, say, show, toast } from "./dom.js";
import { placeOf } from "./stage.js";
import { isIdle, onUpdate, page, update } from "./store.js";

const HINT = "Tap where the robot should go, or several places in turn. Then press Go.";

const choose = (sending) => update({ sending, taps: [], hint: sending ? HINT : null });

on("#send", () => {
  choose(!page.sending);
  $("#view").scrollIntoView({ block: "nearest" });
});
on("#stage", (event) => page.sending && update({ taps: [...page.taps, placeOf(event)] }), "pointerdown");
on("#go", async () => {
  const to = page.taps;
  choose(true);
  const { chance } = await api.post(`${api.runPath(page.run.name)}/go`, { to, paced: $("#start-form").paced.checked });
  choose(false);
  toast(`the chance of arriving is ${Math.floor(100 * chance)}%`);
  update({ tab: "run", roundNumber: null, moment: null });
});

onUpdate(({ run, sending, taps }) => {
  if (sending && !run?.can_go) return choose(false);
  show("#sending", run?.can_go);
  show("#go", sending);
  say("#send", sending ? "Cancel" : "Send it somewhere");
  $("#go").disabled = taps.length === 0 || !isIdle();
});
