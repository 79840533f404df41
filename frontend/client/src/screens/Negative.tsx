import { Action } from "../ui/Action";
import { Photo } from "../viewer/Photo";
import { Name, Panel, type ScreenProps } from "./screen";

export function NegativeScreen({ task, picture, submit }: ScreenProps<"negative">) {
  const answer = (
    <>
      <Action keys={["Y"]} onPress={() => submit({ stage: "negative", present: true })}>
        Yes, there is at least one
      </Action>
      <Action keys={["N"]} onPress={() => submit({ stage: "negative", present: false })}>
        No, there is none
      </Action>
    </>
  );
  return (
    <>
      <Photo picture={picture} />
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
          <li>One is enough, however small, hidden or cut off by the photo’s edge.</li>
          <li>
            “No” records that there is certainly none. If something might be one, answer “Yes”.
          </li>
        </ul>
      </Panel>
    </>
  );
}
