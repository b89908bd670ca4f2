// Integrates the pages with Airflow's iframe. They also work without this script.
if (parent !== window) {
  const airflowRoot = parent.document.documentElement;
  const syncTheme = () => {
    document.documentElement.style.colorScheme = airflowRoot.classList.contains("dark") ? "dark" : "light";
  };
  syncTheme();
  new MutationObserver(syncTheme).observe(airflowRoot, { attributeFilter: ["class"] });

  // The iframe may not navigate its parent, so links to Airflow's pages go through Airflow's client-side router.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-airflow]");
    if (link && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      parent.history.pushState(null, "", link.href);
      parent.dispatchEvent(new PopStateEvent("popstate"));
    }
  });
}
