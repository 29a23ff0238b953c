/** Where the user is lives in the URL's fragment, so that Back, reloading and links work. */
import { useEffect, useState } from 'preact/hooks';

export type Route = Readonly<
  Partial<Record<'site' | 'view' | 'tab' | 'node' | 'db' | 'pattern' | 'type' | 'key' | 'login', string>>
>;

const readRoute = (): Route => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function linkTo(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value !== undefined))}`;
}

/** Changes some parts of the route, and keeps the rest. */
export function go(changes: Route): void {
  location.hash = linkTo({ ...readRoute(), ...changes });
}

export function useRoute(): Route {
  const [route, setRoute] = useState(readRoute);
  useEffect(() => {
    const update = () => setRoute(readRoute());
    addEventListener('hashchange', update);
    // This runs after the first paint, by when the fragment may have changed.
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return route;
}
