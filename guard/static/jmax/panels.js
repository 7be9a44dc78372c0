// Small behaviours of the pages: the dialog, the first steps' ticks and the notification opt-in.
import { emit } from "./link.js";

const dialog = document.getElementById("dialog");
dialog.addEventListener("htmx:afterSwap", () => dialog.open || dialog.showModal());
dialog.addEventListener("click", (event) => event.target.closest("[data-close]") && dialog.close());

// A live list holds still while a button in it is being aimed at or has the focus.
document.body.addEventListener("htmx:beforeSwap", (event) => {
  const list = event.detail.target;
  if (!list.matches(".entries") || !list.querySelector(".button:hover, :focus-visible")) return;
  event.preventDefault();
  setTimeout(() => emit("jmax:activity"), 1000);
});

// Only the ticks change, so that a half-typed folder stays.
document.body.addEventListener("jmax:steps", ({ detail }) => {
  for (const step of document.querySelectorAll("[data-step]")) step.classList.toggle("done", detail[step.dataset.step]);
});

const notify = document.getElementById("notify");
if (notify) {
  notify.checked = Boolean(localStorage.getItem("jmax-notify")) && window.Notification?.permission === "granted";
  notify.addEventListener("change", async () => {
    if (notify.checked && (await window.Notification?.requestPermission()) !== "granted") {
      notify.checked = false;
      emit("jmax:notice", { text: notify.dataset.sayBlocked });
    }
    localStorage.setItem("jmax-notify", notify.checked ? "yes" : "");
  });
}
