// While something on the page is marked `data-busy`, fetches the page again and swaps its
// `data-live` parts.

const PAUSE = 2000;
// Each part as the server last sent it. One that has not changed is left as the visitor has it.
const sent = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.outerHTML]));
let timer;

async function refresh() {
  const offline = document.getElementById("offline");
  try {
    const answer = await fetch(location.href, { headers: { "X-Requested-With": "fetch" } });
    if (answer.status === 401 || answer.status === 404) return location.reload();
    if (!answer.ok) throw new Error(answer.statusText);
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const update = fresh.getElementById(part.id);
      if (!update || update.outerHTML === sent.get(part.id)) continue;
      // Rows must not move under someone who is ticking them.
      if (part.querySelector("[data-pick]:checked")) {
        part.dataset.busy = "";
        continue;
      }
      sent.set(part.id, update.outerHTML);
      const focused = part.contains(document.activeElement) && document.activeElement.id;
      part.replaceWith(update);
      if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    }
    offline.hidden = true;
  } catch {
    offline.hidden = false;
  }
  schedule();
}

function schedule() {
  clearTimeout(timer);
  if (!document.hidden && document.querySelector("[data-busy]")) timer = setTimeout(refresh, PAUSE);
}

document.addEventListener("changed", refresh);
document.addEventListener("visibilitychange", schedule);
schedule();
