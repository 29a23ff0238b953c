export { persistenceFeature } from './persistence-feature.ts';
