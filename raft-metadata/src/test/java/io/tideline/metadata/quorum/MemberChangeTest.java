package io.tideline.metadata.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Between one voter and two, where no vote can be spared. */
@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MemberChangeTest {
    @TempDir
    Path root;

    @Test
    void newVoterStartsFromASnapshotWhichCanBeReadOffline() throws IOException {
        try (Voters voters = new Voters(root, 1)) {
            voters.startAll();
            voters.writeUpTo(100);

            voters.add(2);
            voters.writeUpTo(103);
            voters.awaitEverywhere(103);
            voters.close();

            assertThat(voters.stored(2).image().nodes()).hasSize(103);
            assertThat(voters.start(2, false).quorum.started()).succeedsWithin(Duration.ofSeconds(30));
            voters.start(1, false);
            voters.writeUpTo(104);
        }
    }

    @Test
    void voterThatDiedHalfAddedGivesTheVoteThatCompletesIt() throws IOException {
        try (Voters voters = new Voters(root, 1)) {
            voters.startAll();
            voters.writeUpTo(1);
            voters.add(2);
            voters.close();
            forgetLastEntry(voters, 2);

            voters.start(1, false);
            voters.start(2, false);

            voters.writeUpTo(2);
        }
    }

    @Test
    void voterThatDiedHalfRemovedGivesTheVoteThatCompletesIt() throws IOException {
        try (Voters voters = new Voters(root, 2)) {
            voters.startAll();
            voters.writeUpTo(1);
            int staying = voters.leader().nodeId;
            int leaving = 3 - staying;
            voters.remove(leaving);
            voters.close();
            forgetLastEntry(voters, staying);

            voters.start(leaving, false).quorum.started().join();
            voters.start(staying, false);

            voters.writeUpTo(2);
        }
    }

    @Test
    void voterAtAnotherVotersAddressIsNotLetIn() {
        try (Voters voters = new Voters(root, 1)) {
            Voter first = voters.move(1);
            voters.startAll();
            voters.writeUpTo(1);
            Quorum quorum = voters.leader().quorum;

            assertThat(quorum.addVoter(new Voter(2, new UUID(1, 2), first.raftEndpoint()), false)
                            .join())
                    .isEqualTo(VoterJoinStep.WAIT);
            assertThat(quorum.addVoter(voters.move(2), false).join()).isEqualTo(VoterJoinStep.START);
        }
    }

    /** A change is two entries: one with the old members and the new, and one with the new alone. */
    private static void forgetLastEntry(Voters voters, int node) throws IOException {
        Path segment =
                RatisFolder.list(voters.folder(node).log(), "log_inprogress_*").get(0);
        List<ByteBuffer> entries = TornTail.entriesOf(segment);
        assertThat(LogEntryProto.parseFrom(entries.get(entries.size() - 1).duplicate())
                        .hasConfigurationEntry())
                .isTrue();
        try (FileChannel file = FileChannel.open(segment, StandardOpenOption.WRITE)) {
            file.truncate(entries.get(entries.size() - 1).limit());
        }
        Files.delete(voters.folder(node).log().resolve("raft-meta.conf"));
    }
}
