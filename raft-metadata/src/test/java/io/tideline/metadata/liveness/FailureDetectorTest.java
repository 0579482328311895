package io.tideline.metadata.liveness;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.liveness.FailureDetector.Answer;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FailureDetectorTest implements FailureDetector.Actions {
    private static final NodeInfo ONE = node(1, 1);
    private static final NodeInfo TWO = node(2, 2);

    private final List<NodeInfo> dials = new ArrayList<>();
    private final Map<NodeInfo, FenceCause> fenced = new HashMap<>();
    private final FailureDetector detector = new FailureDetector(imageOf(ONE, TWO), 0, this);
    private long nowMillis;

    @Override
    public void dial(NodeInfo node) {
        dials.add(node);
    }

    @Override
    public void fence(NodeInfo node, FenceCause cause) {
        assertThat(fenced.put(node, cause))
                .as("an earlier fencing of the same epoch")
                .isNull();
    }

    @Test
    void newControllerDialsEveryNodeAndFencesThoseThatAreGone() {
        assertThat(dials).containsExactly(ONE, TWO);

        detector.dialled(ONE, Answer.REFUSED);
        detector.dialled(TWO, Answer.OTHER_PROCESS);

        assertThat(fenced)
                .isEqualTo(Map.of(ONE, FenceCause.FENCE_CAUSE_REFUSED, TWO, FenceCause.FENCE_CAUSE_RESTARTED));
    }

    @Test
    void closedConnectionFencesOnlyOnceADialIsRefused() {
        answerFirstDials();

        detector.connectionClosed(1, ONE.incarnation());
        detector.dialled(ONE, Answer.UNCLEAR);
        assertThat(dials).containsExactly(ONE, ONE);
        assertThat(fenced).isEmpty();

        detector.dialled(ONE, Answer.REFUSED);
        assertThat(fenced).containsOnlyKeys(ONE);
    }

    @Test
    void silentNodeIsFencedAfterTwoSeconds() {
        answerFirstDials();

        passHearing(1900, TWO);
        assertThat(fenced).isEmpty();

        passHearing(1000, TWO);
        assertThat(fenced).isEqualTo(Map.of(ONE, FenceCause.FENCE_CAUSE_SILENT));
        assertThat(dials).doesNotContain(TWO);
    }

    @Test
    void controllersOwnPauseIsNotHeldAgainstAnyone() {
        answerFirstDials();

        nowMillis += 60_000;
        detector.tick(nowMillis);

        assertThat(fenced).isEmpty();
    }

    @Test
    void heartbeatsOfAnotherProcessDoNotKeepAnEpochAlive() {
        passHearing(2000, node(1, 9));

        assertThat(fenced).containsKey(ONE);
    }

    @Test
    void refusalMeantForAnOldEpochSparesTheNewOne() {
        detector.nodesChanged(imageOf(node(1, 3), TWO));

        detector.dialled(ONE, Answer.REFUSED);

        assertThat(fenced).isEmpty();
    }

    @Test
    void unclearAnswersAreNotChasedWithoutEnd() {
        dials.clear();

        IntStream.range(0, 100).forEach(i -> detector.dialled(ONE, Answer.UNCLEAR));

        assertThat(dials).hasSize(3);
    }

    private void answerFirstDials() {
        dials.forEach(node -> detector.dialled(node, Answer.SAME_PROCESS));
        dials.clear();
    }

    private void passHearing(long millis, NodeInfo from) {
        for (long end = nowMillis + millis; nowMillis < end; ) {
            nowMillis += FailureDetector.TICK_MILLIS;
            detector.heard(from.id(), from.incarnation());
            detector.tick(nowMillis);
        }
    }

    private static NodeInfo node(int id, long epoch) {
        Endpoint endpoint = new Endpoint("127.0.0.1", 9000 + id);
        return new NodeInfo(id, epoch, false, new UUID(0, epoch), new UUID(1, id), endpoint, endpoint);
    }

    private static ClusterImage imageOf(NodeInfo... nodes) {
        ClusterImage image = ClusterImage.empty("cluster");
        for (NodeInfo node : nodes) {
            image = image.with(
                    MetadataRecord.newBuilder().setNode(node.encode()).build());
        }
        return image;
    }
}
