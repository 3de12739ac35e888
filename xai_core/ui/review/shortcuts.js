// The Streamlit component that handles the Review page's keys. `data.caseId` is the displayed case,
// and `data.runId` changes with every rerun.
//
// The body's `data-review-state` is "loading" from an action until its rerun arrives, "opening" for
// the first moments of a new case, and then "ready". A decision is accepted only when ready, so it
// applies neither to the case just left nor to one that the reviewer has not had time to see.
const OPENING_MS = 400;
const LOADING_TIMEOUT_MS = 10_000;
const ACTION_SELECTOR = '[class*="st-key-shortcut_"] button';
const VERDICT_SELECTOR = ".st-key-verdicts button";

export default function handleShortcuts({ data, parentElement }) {
  const shared = (window.reviewShortcuts ??= {});
  const { dataset } = document.body;
  const notice = parentElement.querySelector("p");

  function setState(state, timeoutMs) {
    dataset.reviewState = timeoutMs > 0 ? state : "ready"; // a rerun alone must not drop a key
    clearTimeout(shared.timer);
    shared.timer = setTimeout(() => (dataset.reviewState = "ready"), timeoutMs);
  }

  function handleKey(event) {
    const target = event.composedPath()[0];
    if (target.matches?.("input, textarea")) {
      const isNameEntered = event.key === "Enter" && target.closest(".st-key-reviewer");
      if (event.key === "Escape" || isNameEntered) setTimeout(() => target.blur());
      return;
    }
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // `keyCode` gives the digit or the Latin letter on layouts whose `key` is neither.
    const isPlain = /^[a-z\d]$/i.test(event.key);
    const key = isPlain ? event.key.toUpperCase() : String.fromCharCode(event.keyCode);
    if (!/^[A-Z\d]$/.test(key)) return;
    const button = document.querySelector(`[class*="st-key-shortcut_${key}_"] button`);
    if (!button) return;
    event.stopImmediatePropagation(); // Streamlit's own handler would click it unconditionally
    if (event.repeat || document.querySelector('[role="dialog"]')) return;
    const state = dataset.reviewState;
    if (state === "loading" || (state === "opening" && button.matches(VERDICT_SELECTOR))) {
      notice.textContent = `The key ${key} came before the case was open, and was ignored.`;
    } else {
      button.click();
    }
  }

  function handleClick(event) {
    if (!event.target.closest?.(ACTION_SELECTOR)) return;
    notice.textContent = "";
    setState("loading", LOADING_TIMEOUT_MS);
  }

  if (shared.caseId !== data.caseId) {
    shared.readyTime = performance.now() + OPENING_MS;
    document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0); // to the start of the text
  }
  if (shared.runId !== data.runId) setState("opening", shared.readyTime - performance.now());
  Object.assign(shared, data);

  shared.controller?.abort();
  const controller = (shared.controller = new AbortController());
  const options = { signal: controller.signal, capture: true };
  window.addEventListener("keydown", handleKey, options);
  window.addEventListener("click", handleClick, options);
  return () => controller.abort();
}
