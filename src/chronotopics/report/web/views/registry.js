// The views, in the order of their tabs. A view is {id, title, render(model, state), available?(model)}.
import overview from "./overview.js";

export const VIEWS = [overview];
