// The Streamlit component that saves `data.content` as a file, once for each `data.id`.
const REVOKE_DELAY_MS = 60_000;

export default function startDownload({ data }) {
  if (window.lastDownloadId === data.id) return;
  window.lastDownloadId = data.id;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([data.content], { type: data.mimeType }));
  link.download = data.fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), REVOKE_DELAY_MS);
}
