package io.tideline.coordinator.group;

import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.group.state.GroupGeneration;
import io.tideline.coordinator.group.state.GroupMemory;
import io.tideline.coordinator.memory.MemoryAccount;
import io.tideline.coordinator.memory.MemoryReserve;
import io.tideline.coordinator.runtime.CoordinatorPartition;
import io.tideline.protocol.ErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The groups that one coordinator holds in memory, and the heap that they take. Owned by the shard's loop. */
final class GroupTable {
    private final CoordinatorPartition partition;
    private final MemoryAccount account;
    private final GroupEviction eviction;
    private final Function<GroupMemory, GroupContext> contextWith;
    private final Map<String, Group> groups = new LinkedHashMap<>();

    GroupTable(
            CoordinatorPartition partition, GroupEviction eviction, Function<GroupMemory, GroupContext> contextWith) {
        this.partition = partition;
        this.account = partition.account();
        this.eviction = eviction;
        this.contextWith = contextWith;
    }

    /** Every request looks its group up here, so this is where the thread is checked. */
    @Nullable
    Group find(String groupId) {
        partition.checkThread();
        return groups.get(groupId);
    }

    /** A blank group is not in the table until it is kept. */
    Group findOrBlank(String groupId) {
        Group group = find(groupId);
        if (group != null) {
            return group;
        }
        GroupMemory memory = new GroupMemory(account, (bytes, ifNew) -> hasRoomFor(groupId, bytes, ifNew));
        return Group.blank(groupId, contextWith.apply(memory));
    }

    Stream<Group> all() {
        return groups.values().stream();
    }

    Group keep(String groupId) {
        return keep(findOrBlank(groupId));
    }

    Group keep(Group group) {
        if (groups.putIfAbsent(group.id(), group) == null) {
            account.take(Group.BASE_BYTES);
        }
        return group;
    }

    /** {@code ifNew} is the reserve that must stay free if the group is not in the table yet. */
    boolean hasRoomFor(String groupId, long moreBytes, MemoryReserve ifNew) {
        Group group = find(groupId);
        long bytes = moreBytes + (group == null ? Group.BASE_BYTES : 0);
        eviction.onDemand(account, bytes);
        return account.hasRoomFor(bytes, group == null ? ifNew : group.reserve());
    }

    /** Whether a whole group can be reloaded. If not, idle groups are evicted for it, however large it is. */
    boolean makeRoomFor(long offsetBytes, MemoryReserve reserve) {
        long bytes = Group.BASE_BYTES + offsetBytes;
        eviction.onReload(account, bytes);
        return account.hasRoomFor(bytes, reserve);
    }

    /** Deletes a group without members from the log, and from the table once that has committed. */
    void delete(Group group, Runnable onCommitted, Consumer<ErrorCode> reply) {
        GroupGeneration deleted = group.metadata().generation();
        group.offsets()
                .deleteWithGroup(
                        () -> {
                            // A join or commit that has arrived meanwhile follows the deletion in the log too, so the
                            // group stays.
                            if (group.isEmpty()
                                    && group.offsets().isEmpty()
                                    && group.metadata().generation().equals(deleted)) {
                                forget(group);
                            }
                            onCommitted.run();
                        },
                        outcome -> reply.accept(outcome.error));
    }

    /** Frees a group's memory, and writes nothing. Whoever still holds the object finds it empty. */
    void forget(Group group) {
        if (groups.remove(group.id(), group)) {
            group.offsets().forget();
            group.metadata().setLastTopics(List.of());
            account.take(-Group.BASE_BYTES);
        }
    }
}
