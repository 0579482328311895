package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialUpsertion;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeAclsRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The APIs for ACLs and users, on a cluster that asks nobody to log in. */
class AccessApisIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    /** MirrorMaker 2 goes by this error. */
    @Test
    void aclsAreSaidToBeOff(Cluster cluster) {
        DescribeAclsResponseData response = cluster.node(1)
                .call(
                        new DescribeAclsRequest.Builder(AclBindingFilter.ANY)
                                .build()
                                .data(),
                        3,
                        DescribeAclsResponseData.class);

        assertThatError(response.errorCode()).isEqualTo(Errors.SECURITY_DISABLED);
    }

    @Test
    @TidelineOnly("Kafka answers before other nodes know")
    void anyNodeTakesAUserAndTheNextKnowsIt(Cluster cluster) {
        for (int node = 1; node <= 3; node++) {
            String user = Names.fresh("user");
            ScramCredentialUpsertion credential = new ScramCredentialUpsertion()
                    .setName(user)
                    .setMechanism((byte) 1)
                    .setIterations(4_096)
                    .setSalt(new byte[16])
                    .setSaltedPassword(new byte[32]);

            cluster.node(node)
                    .call(
                            new AlterUserScramCredentialsRequestData().setUpsertions(List.of(credential)),
                            0,
                            AlterUserScramCredentialsResponseData.class);

            assertThat(cluster.node(node % 3 + 1)
                            .call(
                                    new DescribeUserScramCredentialsRequestData(),
                                    0,
                                    DescribeUserScramCredentialsResponseData.class)
                            .results())
                    .anyMatch(result -> result.user().equals(user));
        }
    }
}
