import type { components } from "./schema";

export type Api = components["schemas"];

export interface Page<Row> {
  data: Row[];
  next?: string | null;
  has_more?: boolean;
}
