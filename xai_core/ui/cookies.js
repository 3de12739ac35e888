// The Streamlit component that stores `data.value` in the cookie `data.name`.
const MAX_AGE_SECONDS = 30 * 24 * 60 * 60;

export default function storeCookie({ data }) {
  // Only a change is written, so that a rerun does not overwrite the value of another tab.
  const writtenValues = (window.writtenCookies ??= {});
  if (writtenValues[data.name] === data.value) return;
  writtenValues[data.name] = data.value;
  const secure = location.protocol === "https:" ? "; Secure" : "";
  const attributes = `Path=${data.path}; Max-Age=${MAX_AGE_SECONDS}; SameSite=Lax${secure}`;
  document.cookie = `${data.name}=${data.value}; ${attributes}`;
}
