/** The page's files, which scripts/dashboard-page.mjs builds into the executable. */
declare module 'virtual:dashboard-page' {
  const files: Readonly<Record<string, { readonly type: string; readonly text: string }>>;
  export default files;
}
