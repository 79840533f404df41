import type { FunctionComponent } from "preact";
import type { Stage } from "../api/types";
import { BoxScreen } from "./Box";
import { LookScreen } from "./Look";
import { MarkScreen } from "./Mark";
import { NegativeScreen } from "./Negative";
import { OrderScreen } from "./Order";
import { RecallScreen } from "./Recall";
import { ReviewScreen } from "./Review";
import { SceneScreen } from "./Scene";
import type { ScreenProps } from "./screen";
import { SegmentScreen } from "./Segment";
import { SpotScreen } from "./Spot";
import { VerifyScreen } from "./Verify";

/** A stage that the server adds fails type checking until its screen is listed here. */
export const SCREENS: { [S in Stage]: FunctionComponent<ScreenProps<S>> } = {
  spot: SpotScreen,
  mark: MarkScreen,
  segment: SegmentScreen,
  verify: VerifyScreen,
  recall: RecallScreen,
  negative: NegativeScreen,
  look: LookScreen,
  scene: SceneScreen,
  review: ReviewScreen,
  order: OrderScreen,
  box: BoxScreen,
};
