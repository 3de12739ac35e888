// The Streamlit component that sets the trigger "resumed" when the user returns to an idle tab.
//
// Streamlit would merge a simultaneous widget change into this trigger's fragment rerun, and lose
// the page's rerun. So the trigger is delayed, and a click or a key cancels it.
const IDLE_MS = 10_000;
const DELAY_MS = 500;

export default function monitorActivity({ setTriggerValue }) {
  const controller = new AbortController();
  const options = { signal: controller.signal, capture: true, passive: true };
  window.activityController?.abort();
  window.activityController = controller;
  let lastActivityTime = performance.now();
  let timer;

  function recordActivity({ type, target, timeStamp }) {
    const wasIdle = type === "pointermove" && timeStamp - lastActivityTime > IDLE_MS;
    const isResumed = wasIdle || (type === "focus" && target === window);
    if (isResumed || type === "pointerdown" || type === "keydown") clearTimeout(timer);
    if (isResumed) timer = setTimeout(() => setTriggerValue("resumed", true), DELAY_MS);
    lastActivityTime = timeStamp;
  }
  for (const type of ["focus", "pointermove", "pointerdown", "keydown"]) {
    window.addEventListener(type, recordActivity, options);
  }
  controller.signal.addEventListener("abort", () => clearTimeout(timer));
  return () => controller.abort();
}
