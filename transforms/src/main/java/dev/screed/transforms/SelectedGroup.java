package dev.screed.transforms;

import dev.screed.table.Group;
import dev.screed.table.Selection;

/** A group that has work to do. */
record SelectedGroup(Group group, Selection selection) {}
