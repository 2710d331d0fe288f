// Sends forms in the background, so that an error appears beside what was typed and loses none of it.

const UNREACHABLE = "Evenhand cannot be reached. Check the connection and try again.";
// Small requests keep the progress moving, and far below the server's limit on one request.
const BATCH = { files: 20, bytes: 10 * 2 ** 20 };
const MOST_BYTES = 100 * 2 ** 20;

async function post(address, body) {
  const sent = { method: "POST", body, headers: { "X-Requested-With": "fetch" } };
  const answer = await fetch(address, sent).catch(() => null);
  if (answer?.ok) return answer;
  const problem = await answer?.json().catch(() => null);
  throw new Error(problem?.detail ?? UNREACHABLE);
}

function* batches(files) {
  let batch = [], bytes = 0;
  for (const file of files) {
    if (batch.length && (batch.length === BATCH.files || bytes + file.size > BATCH.bytes)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(file);
    bytes += file.size;
  }
  if (batch.length) yield batch;
}

// Runs `work` once at a time for a form, and shows what it throws.
async function attempt(form, work) {
  if (form.ariaBusy === "true") return;
  const error = form.querySelector("[data-error]");
  form.ariaBusy = "true";
  error.hidden = true;
  try {
    await work();
  } catch (failure) {
    error.textContent = failure.message;
    error.hidden = false;
    error.scrollIntoView({ block: "nearest" });
    form.ariaBusy = "false";
  }
}

function upload(form, files) {
  // Files that are dropped during an upload wait their turn.
  if (form.ariaBusy === "true") return void setTimeout(upload, 500, form, files);
  const status = form.querySelector("[data-status]");
  const warn = (event) => event.preventDefault();
  attempt(form, async () => {
    const faults = [];
    let sent = 0, added = 0;
    addEventListener("beforeunload", warn);
    for (const batch of batches(files)) {
      status.textContent = `Sending ${sent + batch.length} of ${files.length}. Keep this page open.`;
      const body = new FormData();
      body.append("csrf", form.elements.csrf.value);
      for (const file of batch) body.append("files", file);
      try {
        // The server would hang up on it, and the browser then hides the reason.
        if (batch[0].size > MOST_BYTES) throw new Error("It is over 100 MB. Split it, or unzip it first.");
        const answer = await (await post(form.action, body)).json();
        added += answer.added;
        faults.push(...answer.faults);
      } catch (failure) {
        faults.push(`${batch.map((file) => file.name).join(", ")}: ${failure.message}`);
      }
      if (!sent) document.dispatchEvent(new Event("changed"));
      sent += batch.length;
    }
    removeEventListener("beforeunload", warn);
    status.textContent = `${added} ${added === 1 ? "file" : "files"} received. The same file is never listed twice.`;
    form.reset();
    form.ariaBusy = "false";
    document.dispatchEvent(new Event("changed"));
    if (faults.length) throw new Error(`Not added:\n${faults.join("\n")}`);
  });
}

async function filesIn(entry) {
  if (entry.name.startsWith(".") || entry.name.startsWith("~$")) return [];
  if (entry.isFile) return [await new Promise((done, fail) => entry.file(done, fail))];
  const reader = entry.createReader(), files = [];
  // A folder gives its entries a hundred at a time.
  for (let more; (more = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    files.push(...(await Promise.all(more.map(filesIn))).flat());
  }
  return files;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || "native" in form.dataset) return;
  event.preventDefault();
  attempt(form, async () => {
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const action = event.submitter?.getAttribute("formaction") ?? form.action;
    const answer = await post(action, body);
    if (answer.status === 204) return location.assign(answer.headers.get("Location"));
    // The answer is shown in the form's place, so it is in no address and no history.
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const shown = page.getElementById(form.id);
    form.replaceWith(shown);
    shown.focus();
  });
});

// The Back button may bring a page back as it was left.
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = "false";
});

const drop = document.getElementById("upload");
if (drop) {
  drop.addEventListener("change", (event) => upload(drop, [...event.target.files]));
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  document.addEventListener("drop", async (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.remove("dragging");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
    });
    upload(drop, (await Promise.all(found)).flat());
  });
}
