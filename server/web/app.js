const POLL_MS = 1000;
const SIGN_IN = "To sign in, open this page as /#token=TOKEN.";

function takeTokenFromAddress() {
  const token = location.hash.match(/^#token=(.+)/)?.[1];
  if (token) {
    sessionStorage.setItem("token", decodeURIComponent(token));
    history.replaceState(null, "", location.pathname);
  }
}

function detail(job) {
  if (job.result) return `${job.model}, ${job.result.support_vectors} support vectors`;
  return job.error?.detail ?? job.waiting?.message ?? job.progress?.stage ?? "";
}

function jobRow(job) {
  const device = job.device ? job.device.id + (job.device.simulated ? " (simulated)" : "") : "";
  const seconds = job.timing.total_s?.toFixed(3) ?? "";
  const row = document.createElement("tr");
  for (const text of [job.spec.name ?? job.id, job.state, device, seconds, detail(job)]) {
    row.insertCell().textContent = text;
  }
  return row;
}

// Returns the notice to show.
async function showJobs() {
  const token = sessionStorage.getItem("token");
  if (!token) return SIGN_IN;
  const response = await fetch("v1/jobs?page_size=50", {
    headers: { Authorization: `Bearer ${token}` },
  });
  if (response.status === 401) return `That token is not valid. ${SIGN_IN}`;
  const page = await response.json();
  if (!response.ok) return page.detail;
  document.getElementById("jobs").replaceChildren(...page.items.map(jobRow));
  return page.items.length ? "" : "There are no jobs yet.";
}

async function poll() {
  takeTokenFromAddress();
  if (!document.hidden) {
    const notice = await showJobs().catch(() => "The server does not answer.");
    document.getElementById("notice").textContent = notice;
  }
  setTimeout(poll, POLL_MS);
}

poll();
