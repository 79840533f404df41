import { Photo } from "../viewer/Photo";
import { usePointing } from "./pointing";
import { Name, Panel, type ScreenProps } from "./screen";

export function NegativeScreen(props: ScreenProps<"negative">) {
  const { task, view, picture, submit, toGallery } = props;
  const { answer, paint, onInput, buttons } = usePointing(props, {
    yes: "Yes, there is at least one",
    no: "No, there is none",
    prompt: "Click it in the photo first.",
    most: 1,
    onYes: ([at]) => submit({ stage: "negative", present: true, at }),
    onNo: () => submit({ stage: "negative", present: false }),
  });
  return (
    <>
      <Photo picture={picture} live={paint} onInput={onInput}>
        {toGallery}
        {buttons}
      </Photo>
      <Panel
        question={
          <>
            Is there any <Name task={task} /> in this photo?
          </>
        }
        category={task.category}
        answer={answer}
      >
        <ul class="instructions">
          <li>
            <b>Search the whole photo</b>, and zoom in on busy places.
          </li>
          {view.point_out && (
            <li>
              If you find one, <b>click it</b>, then answer “Yes”. Click the ring’s middle to take
              it back.
            </li>
          )}
          <li>One is enough, however small, hidden or cut off by the photo’s edge.</li>
          <li>
            “No” records that there is certainly none. If something might be one, answer “Yes”.
          </li>
        </ul>
      </Panel>
    </>
  );
}
