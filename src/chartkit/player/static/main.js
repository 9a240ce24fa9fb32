// The entry point: loads the song, and wires the page's buttons and keys to the game.

import { Game } from "./game.js";
import { actionOf } from "./ui/controls.js";
import { currentScreen, element, input, setText, show } from "./ui/dom.js";
import { setUpOptions } from "./ui/options.js";
import { resultLine } from "./ui/results.js";
import { remember, settings } from "./ui/settings.js";
import { watchSong } from "./ui/source.js";

/** @type {Game | undefined} */
let running;

watchSong(
  (song) => {
    if (running) {
      running.reload(song);
      toast("Chart reloaded");
    } else {
      running = new Game(song);
      begin(running);
    }
  },
  (trouble) => setText("trouble", trouble),
);

/** @param {Game} game */
function begin(game) {
  /** @type {Record<string, () => void>} */
  const commands = {
    start: () => game.start(),
    pause: () => game.pause(),
    resume: () => game.resume(),
    menu: () => game.leaveFor("menu"),
    options: () => game.leaveFor("options"),
    calibration: () => game.leaveFor("calibration"),
    copy: () =>
      navigator.clipboard?.writeText(resultLine()).then(
        () => toast("Result copied"),
        () => toast("The browser refused to copy"),
      ),
    tools: () => input("tools").click(),
  };
  for (const button of document.querySelectorAll("[data-do]")) {
    button.addEventListener("click", commands[button.getAttribute("data-do") ?? ""]);
  }
  input("spirits").checked = settings.spirits;
  input("spirits").onchange = () => {
    remember({ spirits: input("spirits").checked });
    game.leaveFor("menu");
  };
  input("tools").onchange = () => game.toggleTools();
  addEventListener("keydown", (event) => onKey(event, game, commands) && event.preventDefault());
  addEventListener("blur", () => game.loseFocus());
  document.addEventListener("visibilitychange", () => document.hidden && game.loseFocus());
  setUpOptions();
  game.toggleTools();
  show("menu");

  requestAnimationFrame(function frame(nowMs) {
    requestAnimationFrame(frame);
    game.frame(nowMs);
  });
}

/**
 * Act on a key, and say whether it was the game's.
 * @param {KeyboardEvent} event
 * @param {Game} game
 * @param {Record<string, () => void>} commands
 */
function onKey(event, game, commands) {
  const { code, repeat, timeStamp } = event;
  const screen = currentScreen();
  const action = actionOf(event);
  const target = /** @type {Element} */ (event.target);
  if ((event.ctrlKey || event.metaKey || event.altKey) && action < 0) return false;

  if (action >= 0 && (screen === "play" || game.calibration.isTapping)) {
    if (repeat) return true;
    if (screen === "play") game.controls.press(code, action, timeStamp);
    else game.calibration.tap(timeStamp);
    return true;
  }
  // A pump that comes just after the end must not press "Again".
  if (action >= 0 && screen === "results") return true;
  const typing = target.matches("select, [type=number], [type=range]");
  const inSong = screen === "play" || screen === "pause";
  if (
    inSong &&
    game.tools.isOpen &&
    !(typing && code.startsWith("Arrow")) &&
    game.tools.onKey(event)
  )
    return true;
  if (event.key === "Enter" && (typing || target.matches("button"))) return false;

  /** @type {Record<typeof screen, Record<string, () => void>>} */
  const keys = {
    menu: {
      Enter: commands.start,
      ArrowUp: () => game.stepDifficulty(-1),
      ArrowLeft: () => game.stepDifficulty(-1),
      ArrowDown: () => game.stepDifficulty(1),
      ArrowRight: () => game.stepDifficulty(1),
      t: commands.tools,
    },
    play: { Escape: commands.pause, t: commands.tools },
    pause: {
      Escape: commands.resume,
      Enter: commands.resume,
      r: commands.start,
      t: commands.tools,
    },
    results: { Enter: commands.start, Escape: commands.menu },
    options: { Escape: commands.menu },
    calibration: { Escape: commands.options },
  };
  const command = keys[screen][event.key] ?? keys[screen][event.key.toLowerCase()];
  if (!repeat) command?.();
  return Boolean(command);
}

/** @param {string} text */
function toast(text) {
  setText("toast", text);
  element("toast").animate({ opacity: [1, 1, 1, 0] }, 2000);
}
