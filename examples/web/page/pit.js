// Runs the pit at 60 steps a second, and lets the pointer stir it.

import init, { Pit } from "./pkg/jostle_web.js";
import { Painter } from "./painter.js";

const STEP = 1000 / 60;
const [canvas, output] = ["canvas", "output"].map((name) => document.querySelector(name));

try {
  await init();
  const asked = Number(new URLSearchParams(location.search).get("balls"));
  const count = asked >= 1 ? Math.min(Math.round(asked), 100_000) : 10_000;
  const pit = new Pit(count);
  const painter = new Painter(canvas, pit.half);
  let [target, due, last, physics, frame] = [null, 0, null, 0, STEP];
  canvas.onpointermove = canvas.onpointerdown = (event) => (target = painter.pointAt(event.clientX, event.clientY));

  const tick = (now) => {
    const elapsed = now - (last ?? now);
    // A device that cannot keep up runs in slow motion.
    [last, due, frame] = [now, Math.min(due + elapsed, 2 * STEP), 0.95 * frame + 0.05 * elapsed];
    for (; due >= 0.9 * STEP; due -= STEP) {
      const start = performance.now();
      if (target) pit.stir(...target);
      pit.step();
      physics = 0.95 * physics + 0.05 * (performance.now() - start);
    }
    const balls = pit.balls();
    painter.paint(balls);
    const moving = balls.reduce((sum, value, nth) => sum + (nth % 5 === 4 && value > 0.5), 0);
    output.textContent = `${count} balls, ${moving} moving. Step ${physics.toFixed(1)} ms, frame ${frame.toFixed(1)} ms.`;
    requestAnimationFrame(tick);
  };
  requestAnimationFrame(tick);
} catch (error) {
  output.textContent = `This page needs WebAssembly with SIMD, and WebGL 2: ${error.message}`;
}
