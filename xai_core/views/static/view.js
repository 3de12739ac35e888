// The Streamlit component that displays `data.html`, which must come from the autoescaped templates
// of xai_core.views. A click on an element with `data-select` sets the trigger "selected".
export default function renderView({ data, parentElement, setTriggerValue }) {
  const view = parentElement.querySelector(".view");
  if (view.renderedHtml === data.html) return;
  view.renderedHtml = view.innerHTML = data.html;
  view.querySelectorAll(".word-inspector").forEach(attachWordCards);

  function handleSelection(event) {
    const element = event.target.closest("[data-select]");
    if (!element || event.ctrlKey || event.metaKey) return; // these keys open a link in a new tab
    event.preventDefault();
    setTriggerValue("selected", element.dataset.select);
  }
  view.onclick = handleSelection;
  view.onkeydown = (event) => event.key === "Enter" && handleSelection(event);
}

// Make each `data-word` element of `container` toggle the `data-card` element of the same index.
function attachWordCards(container) {
  function closeCards() {
    container.querySelectorAll(".selected").forEach((word) => word.classList.remove("selected"));
    container.querySelectorAll(".card").forEach((card) => (card.hidden = true));
  }

  function toggleCard(word) {
    const wasOpen = word?.classList.contains("selected");
    closeCards();
    if (!word || wasOpen) return;
    const index = word.dataset.word;
    for (const occurrence of container.querySelectorAll(`[data-word="${index}"]`)) {
      occurrence.classList.add("selected");
    }
    const card = container.querySelector(`[data-card="${index}"]`);
    card.hidden = false;
    const containerRect = container.getBoundingClientRect();
    const wordRect = word.getBoundingClientRect();
    const fitsBelow = wordRect.bottom + card.offsetHeight + 12 < window.innerHeight;
    const top = fitsBelow ? wordRect.bottom + 6 : wordRect.top - card.offsetHeight - 6;
    const maxLeft = containerRect.width - card.offsetWidth;
    card.style.top = `${top - containerRect.top}px`;
    card.style.left = `${Math.min(wordRect.left - containerRect.left, maxLeft)}px`;
  }

  container.onclick = ({ target }) => {
    if (!target.closest(".card")) toggleCard(target.closest("[data-word]"));
  };
  container.onkeydown = (event) => {
    if (event.key === "Escape") closeCards();
    if ((event.key !== "Enter" && event.key !== " ") || event.target.closest(".card")) return;
    event.preventDefault();
    toggleCard(event.target.closest("[data-word]"));
  };
  // A click on any word focuses the container, so a click outside it fires "focusout".
  container.tabIndex = -1;
  container.style.outline = "none";
  container.addEventListener("focusout", ({ relatedTarget }) => {
    if (!container.contains(relatedTarget)) closeCards();
  });
}
