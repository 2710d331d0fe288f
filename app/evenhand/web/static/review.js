// Keys, ticking rows, editing requirements and lighting up evidence.

const all = (selector) => [...document.querySelectorAll(selector)];

function countPicked() {
  const count = all("[data-pick]:checked").length;
  for (const label of all("[data-count]")) label.textContent = `${count} selected`;
}

function moveInList(step) {
  const links = all("[data-row]");
  const here = links.findIndex((link) => link.closest("li").contains(document.activeElement));
  links[Math.max(here + step, 0)]?.focus();
}

// Each further click goes on to the requirement's next passage.
function showEvidence(link, number) {
  for (const mark of all(".cv mark")) mark.classList.toggle("lit", mark.matches(`[data-for~="${number}"]`));
  const places = all(`.cv [data-number="${number}"]`);
  link.turn = ((link.turn ?? -1) + 1) % places.length;
  const place = places[link.turn], sheet = document.querySelector(".sheet");
  if (!place) return;
  sheet.scrollTop += place.getBoundingClientRect().top - sheet.getBoundingClientRect().top - 120;
  place.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  const chosen = all("[name=outcome]:checked").find((each) => each.offsetParent);
  if (event.key === "Escape") {
    if (typing) event.target.blur();
    if (chosen) chosen.checked = false;
  }
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  // Once a decision is chosen, letters are its reason: the "a" of "bad fit" must not advance anyone.
  if (chosen) {
    if (/^\S$/u.test(event.key)) chosen.form.elements.reason.focus({ preventScroll: true });
    return;
  }
  const key = event.key.toLowerCase();
  const control = all("[data-key]").find((each) => each.dataset.key === key && each.offsetParent);
  if (control) {
    event.preventDefault();
    control.click();
    control.form?.elements.reason?.focus({ preventScroll: true });
  } else if (key === "j" || key === "k") {
    moveInList(key === "j" ? 1 : -1);
  } else if (key === "x") {
    document.activeElement.closest(".row")?.querySelector("[data-pick]")?.click();
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.id === "filters") target.form.submit();
  if (target.id === "pick-all") {
    for (const box of all("[data-pick]")) box.checked = target.checked && "inAll" in box.dataset;
  }
  countPicked();
});

// The Back button may bring a page back as it was left: with a name, or a filter that is not its own.
addEventListener("pagehide", () => all("[data-revealed]").forEach((each) => each.remove()));
addEventListener("pageshow", () => {
  document.getElementById("filters")?.reset();
  countPicked();
});

document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-add], [data-remove], [data-shows]");
  if (!control) return;
  const { add, remove, shows } = control.dataset;
  if (add) {
    const list = document.getElementById(add);
    list.append(list.parentElement.querySelector("template").content.cloneNode(true));
    list.lastElementChild.querySelector("textarea").focus();
  } else if (remove !== undefined) {
    control.closest("li").remove();
    document.querySelector("[data-add]").focus();
  } else {
    event.preventDefault();
    showEvidence(control, shows);
  }
});

// A report is a document of its own. Its frame grows to hold it, so the page has one scroll bar.
document.addEventListener("load", ({ target }) => fit(target), true);
addEventListener("resize", () => all("iframe").forEach(fit));
all("iframe").forEach(fit);

function fit(frame) {
  const report = frame.contentDocument?.querySelector("main") && frame.contentDocument.documentElement;
  if (report) frame.style.height = `${report.offsetHeight + 1}px`;
}
