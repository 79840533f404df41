/** Those who draw a scene and those who review it read the same words. */
export const Guidelines = ({ open, isFixed }: { open: boolean; isFixed: boolean }) => (
  <details class="guidelines" open={open}>
    <summary>The four guidelines</summary>
    {isFixed && <p class="hint">Here the objects and their names are given.</p>}
    <ol class="instructions">
      <li>
        <b>Only what has a name.</b> A thing can be counted, like a dog. Stuff cannot, like grass.
      </li>
      <li>
        <b>All of each, and miss none.</b> Go on behind what hides it and past the photo’s edge, as
        you think it runs. Include every foreground object over about 25 × 25 pixels, and whatever
        covers a region.
      </li>
      <li>
        <b>What covers comes first.</b> Order matters only where regions overlap. If two cover each
        other, take the less wrong order, or split one.
      </li>
      <li>
        <b>Neighbours share one edge.</b> Where two only touch, the second follows the border of the
        first: two clicks on that border do it.
      </li>
    </ol>
  </details>
);
