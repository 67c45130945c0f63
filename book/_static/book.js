"use strict";

// Unfold whatever holds the target of the address, so that a link into a solution shows it.
function revealTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  target.scrollIntoView({ behavior: "instant" });
}

addEventListener("hashchange", revealTarget);

// On a phone the contents are a drawer, which the theme would leave open over the chosen section.
addEventListener("click", ({ target }) => {
  target.closest("dialog a[href^='#']")?.closest("dialog").close();
});

// Fade the right edge of a formula or table for as long as more of it lies that way.
function markOverflow() {
  for (const box of document.querySelectorAll(".math, .pst-scrollable-table-container")) {
    const mark = () => {
      const hidden = box.scrollWidth - box.scrollLeft - box.clientWidth;
      box.classList.toggle("overflowing", hidden > 3); // A slanted letter sticks out a little.
    };
    box.addEventListener("scroll", mark, { passive: true });
    new ResizeObserver(mark).observe(box);
  }
}

// Both depend on the size of the formulas, which is known only after typesetting.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  markOverflow();
  revealTarget();
});

// Search results quote the text around a match. Keep raw TeX out of the quotation.
addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return;
  const htmlToText = Search.htmlToText;
  Search.htmlToText = (html, anchor) =>
    htmlToText(html.replace(/\\\(.*?\\\)|\\\[.*?\\\]/gs, "…"), anchor);
});
