package io.tideline.integration.upgrade;

import static io.tideline.harness.wire.Requests.topic;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterClientQuotasRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.DescribeQuorumRequest;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/**
 * Admin calls to a chosen node, each at the newest version that the node serves. Every round of them leaves a user behind,
 * with a topic of the same name, a setting, an ACL and a quota.
 */
final class AdminCalls {
    static final String PASSWORD = "a-long-walk-by-the-sea";

    private static final int TIMEOUT_MILLIS = 30_000;
    private static final int ITERATIONS = 4096;
    private static final String SETTING = "max.message.bytes";

    private final List<String> users = new ArrayList<>();

    List<String> users() {
        return users;
    }

    void sendRoundTo(ClusterNode node) throws GeneralSecurityException {
        String name = "user-" + users.size();
        users.add(name);
        call(node, Requests.create(topic(name, 1, 3), topic("doomed", 1, 3)));
        call(node, Requests.delete("doomed", 6));
        CreatePartitionsRequestData growth = new CreatePartitionsRequestData().setTimeoutMs(TIMEOUT_MILLIS);
        growth.topics()
                .add(new CreatePartitionsRequestData.CreatePartitionsTopic()
                        .setName(name)
                        .setCount(2)
                        .setAssignments(null));
        call(node, growth);
        set(node, name, SETTING, "77777");
        call(
                node,
                new CreateAclsRequestData()
                        .setCreations(List.of(new CreateAclsRequestData.AclCreation()
                                .setResourceType(ResourceType.TOPIC.code())
                                .setResourceName(name)
                                .setResourcePatternType(PatternType.LITERAL.code())
                                .setPrincipal("User:" + name)
                                .setHost("*")
                                .setOperation(AclOperation.READ.code())
                                .setPermissionType(AclPermissionType.ALLOW.code()))));
        byte[] salt = name.getBytes(UTF_8);
        call(
                node,
                new AlterUserScramCredentialsRequestData()
                        .setUpsertions(List.of(new AlterUserScramCredentialsRequestData.ScramCredentialUpsertion()
                                .setName(name)
                                .setMechanism(ScramMechanism.SCRAM_SHA_256.type())
                                .setIterations(ITERATIONS)
                                .setSalt(salt)
                                .setSaltedPassword(new ScramFormatter(ScramMechanism.SCRAM_SHA_256)
                                        .saltedPassword(PASSWORD, salt, ITERATIONS)))));
        call(
                node,
                new AlterClientQuotasRequestData()
                        .setEntries(List.of(new AlterClientQuotasRequestData.EntryData()
                                .setEntity(List.of(new AlterClientQuotasRequestData.EntityData()
                                        .setEntityType("user")
                                        .setEntityName(name)))
                                .setOps(List.of(new AlterClientQuotasRequestData.OpData()
                                        .setKey("consumer_byte_rate")
                                        .setValue(1e6))))));
        call(node, DescribeQuorumRequest.singletonRequest(new TopicPartition("__cluster_metadata", 0)));
    }

    /** Each call is one entry of the metadata log. */
    static void set(ClusterNode node, String topic, String name, String value) {
        IncrementalAlterConfigsRequestData.AlterConfigsResource resource =
                new IncrementalAlterConfigsRequestData.AlterConfigsResource()
                        .setResourceType(ConfigResource.Type.TOPIC.id())
                        .setResourceName(topic);
        resource.configs()
                .add(new IncrementalAlterConfigsRequestData.AlterableConfig()
                        .setName(name)
                        .setValue(value));
        IncrementalAlterConfigsRequestData request = new IncrementalAlterConfigsRequestData();
        request.resources().add(resource);
        call(node, request);
    }

    /** As that node's own copy of the metadata has them. */
    void assertAllShowOn(ClusterNode node) {
        DescribeAclsResponseData acls = (DescribeAclsResponseData) call(
                node,
                new DescribeAclsRequestData()
                        .setResourceTypeFilter(ResourceType.ANY.code())
                        .setResourceNameFilter(null)
                        .setPatternTypeFilter(PatternType.ANY.code())
                        .setPrincipalFilter(null)
                        .setHostFilter(null)
                        .setOperation(AclOperation.ANY.code())
                        .setPermissionType(AclPermissionType.ANY.code()));
        assertThat(acls.resources())
                .extracting(resource -> resource.resourceName())
                .containsExactlyInAnyOrderElementsOf(users);
        assertThat(((DescribeUserScramCredentialsResponseData)
                                call(node, new DescribeUserScramCredentialsRequestData().setUsers(null)))
                        .results())
                .extracting(result -> result.user())
                .containsExactlyInAnyOrderElementsOf(users);
        assertThat(((DescribeClientQuotasResponseData) call(node, new DescribeClientQuotasRequestData())).entries())
                .extracting(entry -> entry.entity().get(0).entityName())
                .containsExactlyInAnyOrderElementsOf(users);
        DescribeConfigsRequestData settings = new DescribeConfigsRequestData()
                .setResources(users.stream()
                        .map(topic -> new DescribeConfigsRequestData.DescribeConfigsResource()
                                .setResourceType(ConfigResource.Type.TOPIC.id())
                                .setResourceName(topic)
                                .setConfigurationKeys(List.of(SETTING)))
                        .toList());
        assertThat(((DescribeConfigsResponseData) call(node, settings)).results())
                .extracting(result -> result.configs().get(0).value())
                .hasSameSizeAs(users)
                .containsOnly("77777");
    }

    /** Fails on any error in the response. */
    private static ApiMessage call(ClusterNode node, ApiMessage request) {
        ApiKeys api = ApiKeys.forId(request.apiKey());
        short version = node.call(new ApiVersionsRequestData(), 0, ApiVersionsResponseData.class)
                .apiKeys()
                .find(api.id)
                .maxVersion();
        ApiMessage response = node.call(
                request,
                version,
                ApiMessageType.fromApiKey(api.id).newResponse().getClass());
        assertThat(AbstractResponse.parseResponse(api, MessageUtil.toByteBufferAccessor(response, version), version)
                        .errorCounts()
                        .keySet())
                .as("%s at %s: %s", api, node, response)
                .isSubsetOf(Errors.NONE);
        return response;
    }
}
