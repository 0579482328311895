package io.tideline.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.client.Diagnosis.Finding;
import io.tideline.client.Diagnosis.Step;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeConfigsResponse;
import io.tideline.protocol.message.DescribeConfigsResponse.DescribeConfigsResult;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DiagnosisTest extends OnFakeNodes {
    @BeforeEach
    void formCluster() {
        formClusterLedBy(first, 0);
        describeSettings(first, ErrorCode.NONE);
    }

    @Test
    void advertisedAddressThatIsDeadIsBlamedOnItsSetting() throws IOException {
        second.close();

        Finding last = lastOfSecondNode();

        assertThat(last.step()).isEqualTo(Step.CONNECTION);
        assertThat(last.advice().orElseThrow()).contains("Node 2 has it from advertised.listeners");
    }

    @Test
    void addressThatLeadsToAnotherClusterFails() {
        second.clusterId = "other";

        assertThat(lastOfSecondNode().detail()).isEqualTo("it belongs to cluster other, and not to cluster");
    }

    @Test
    void addressThatLeadsToAnotherNodeFails() {
        describeSettings(second, ErrorCode.INVALID_REQUEST);

        assertThat(lastOfSecondNode().detail()).isEqualTo("another node than 2 answers here");
    }

    private Finding lastOfSecondNode() {
        List<Diagnosis> diagnoses = connect().admin().nodes().diagnose().join();
        assertThat(diagnoses).extracting(Diagnosis::passed).containsExactly(true, true, false);
        List<Finding> findings = diagnoses.get(2).findings();
        return findings.get(findings.size() - 1);
    }

    private static void describeSettings(FakeNode node, ErrorCode error) {
        node.on(
                Apis.DESCRIBE_CONFIGS,
                any -> new DescribeConfigsResponse(
                        0,
                        List.of(DescribeConfigsResult.builder()
                                .errorCode(error.code())
                                .build())));
    }
}
