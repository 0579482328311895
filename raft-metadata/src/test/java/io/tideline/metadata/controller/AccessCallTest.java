package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.access.Access;
import io.tideline.metadata.access.AccessLimits;
import io.tideline.metadata.access.AclBinding;
import io.tideline.metadata.access.AclFilter;
import io.tideline.metadata.access.QuotaEntity;
import io.tideline.metadata.access.ResourcePattern;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.AlterClientQuotasRequest;
import io.tideline.protocol.message.AlterClientQuotasRequest.EntityData;
import io.tideline.protocol.message.AlterClientQuotasRequest.EntryData;
import io.tideline.protocol.message.AlterClientQuotasRequest.OpData;
import io.tideline.protocol.message.AlterClientQuotasResponse;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest.ScramCredentialDeletion;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest.ScramCredentialUpsertion;
import io.tideline.protocol.message.CreateAclsRequest;
import io.tideline.protocol.message.CreateAclsRequest.AclCreation;
import io.tideline.protocol.message.CreateAclsResponse;
import io.tideline.protocol.message.DeleteAclsRequest;
import io.tideline.protocol.message.DeleteAclsRequest.DeleteAclsFilter;
import io.tideline.protocol.scram.Scram;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AccessCallTest {
    private static final byte ANY = AclFilter.ANY;
    private static final DeleteAclsRequest DELETE_ALL =
            new DeleteAclsRequest(List.of(new DeleteAclsFilter(ANY, null, ANY, null, null, ANY, ANY)));

    private ClusterImage image = ClusterImage.empty("cluster");

    @Test
    void allOfItOutlivesASnapshotAndTheRecoveryOfTheVoters() {
        create(acl("orders", "User:ann", "*", AclBinding.ALLOW));
        alter(List.of(), upsertion("ann", Scram.SHA_256, 4_096), upsertion("ann", Scram.SHA_512, 8_192));
        setQuota(1_000, new EntityData("user", null), new EntityData("client-id", "<default>"));
        List<MetadataRecord> snapshot = new ArrayList<>();
        image.records().forEachRemaining(snapshot::add);

        Access restored = RecoveredImage.of(image, 1, 1).access();

        assertThat(snapshot).hasSize((int) image.recordCount());
        assertThat(restored.acls().all())
                .hasSize(1)
                .isEqualTo(image.access().acls().all().toList());
        assertThat(restored.credentials("ann"))
                .hasSize(2)
                .isEqualTo(image.access().credentials("ann"));
        assertThat(restored.quotas(new QuotaEntity(QuotaEntity.DEFAULT, "<default>")))
                .isEqualTo(Map.of("producer_byte_rate", 1_000.0));
    }

    @Test
    void repeatedRequestsAndOtherChangesLeaveTheSameInstance() {
        Runnable requests = () -> {
            create(acl("orders", "User:ann", "*", AclBinding.ALLOW));
            alter(List.of(), upsertion("ann", Scram.SHA_256, 4_096));
            setQuota(1_000, new EntityData("user", "ann"));
        };
        requests.run();
        Access before = image.access();

        requests.run();

        assertThat(image.with(MetadataRecord.newBuilder()
                                .setSettings(LiveSettings.encode(1, Map.of()))
                                .build())
                        .access())
                .isSameAs(before);
    }

    @Test
    void noPartOfARequestGivesMoreRightsThanTheWhole() {
        Decision<CreateAclsResponse> creation = AclCall.decide(
                image,
                new CreateAclsRequest(List.of(
                        acl("*", "User:*", "*", AclBinding.ALLOW),
                        acl("pay", "User:ann", "*", AclBinding.DENY),
                        acl("*", "User:bob", "*", AclBinding.ALLOW))));
        commit(creation);

        assertThat(creation.records())
                .map(record -> record.getAcl().getAllows())
                .containsExactly(false, true, true);
        assertThat(AclCall.decide(image, DELETE_ALL).records())
                .map(record -> record.getAcl().getAllows())
                .containsExactly(true, true, false);
    }

    @Test
    void aclThatCouldNeverApplyIsRefusedAlone() {
        assertThat(create(
                        acl("orders", "ann", "*", AclBinding.DENY),
                        acl("orders", "User:ann", "10.0.0.0/8", AclBinding.DENY),
                        acl("orders", "User:ann", "::1", AclBinding.DENY),
                        acl("", "User:ann", "*", AclBinding.DENY),
                        acl("x".repeat(513), "User:ann", "*", AclBinding.DENY),
                        acl("orders", "User:ann", "*", ANY),
                        acl("orders", "User:ann", "0:0:0:0:0:0:0:1", AclBinding.DENY)))
                .map(error -> error == ErrorCode.INVALID_REQUEST)
                .containsExactly(true, true, true, true, true, true, false);
        assertThat(image.access().acls().size()).isEqualTo(1);
    }

    @Test
    void aclsAreBoundedAndSoIsTheListOfThoseDeleted() {
        create(IntStream.range(0, AccessLimits.MAX_ACLS)
                .mapToObj(n -> acl("t", "User:" + n, "*", AclBinding.ALLOW))
                .toArray(AclCreation[]::new));

        assertThat(create(acl("t", "User:0", "*", AclBinding.ALLOW))).containsExactly(ErrorCode.NONE);
        assertThat(create(acl("t", "User:more", "*", AclBinding.ALLOW))).containsExactly(ErrorCode.POLICY_VIOLATION);
        assertThat(commit(AclCall.decide(image, DELETE_ALL))
                        .filterResults()
                        .get(0)
                        .errorMessage())
                .contains("Split it up");
        assertThat(image.access().acls().size()).isEqualTo(AccessLimits.MAX_ACLS);
    }

    @Test
    void eachUsersChangesStandOrFallTogether() {
        assertThat(alter(
                        List.of(
                                new ScramCredentialDeletion("ann", Scram.SHA_512.code()),
                                new ScramCredentialDeletion("bob", Scram.SHA_256.code())),
                        upsertion("ann", Scram.SHA_256, 4_096),
                        upsertion("bob", Scram.SHA_256, 4_096),
                        upsertion("cat", Scram.SHA_256, 4_095),
                        upsertion("ANONYMOUS", Scram.SHA_256, 4_096),
                        upsertion("dan", Scram.SHA_256, 4_096)))
                .containsExactly(
                        ErrorCode.RESOURCE_NOT_FOUND,
                        ErrorCode.DUPLICATE_RESOURCE,
                        ErrorCode.UNACCEPTABLE_CREDENTIAL,
                        ErrorCode.UNACCEPTABLE_CREDENTIAL,
                        ErrorCode.NONE);
        assertThat(image.access().users()).containsExactly("dan");
    }

    @Test
    void quotaIsAWholeRateForAUserOrAClientId() {
        EntityData ann = new EntityData("user", "ann");

        assertThat(List.of(
                        setQuota(0, ann),
                        setQuota(1.5, ann),
                        setQuota(Double.NaN, ann),
                        setQuota(Double.POSITIVE_INFINITY, ann),
                        setQuota(1),
                        setQuota(1, ann, new EntityData("user", "bob")),
                        setQuota(1, new EntityData("ip", "10.0.0.1"))))
                .containsOnly(ErrorCode.INVALID_REQUEST);
        assertThat(image.access().quotaEntities()).isEmpty();
    }

    private List<ErrorCode> create(AclCreation... acls) {
        return commit(AclCall.decide(image, new CreateAclsRequest(List.of(acls)))).results().stream()
                .map(result -> ErrorCode.of(result.errorCode()))
                .toList();
    }

    private List<ErrorCode> alter(List<ScramCredentialDeletion> deletions, ScramCredentialUpsertion... upsertions) {
        return commit(CredentialCall.decide(
                        image, new AlterUserScramCredentialsRequest(deletions, List.of(upsertions))))
                .results()
                .stream()
                .map(result -> ErrorCode.of(result.errorCode()))
                .toList();
    }

    private ErrorCode setQuota(double rate, EntityData... entity) {
        EntryData entry = new EntryData(List.of(entity), List.of(new OpData("producer_byte_rate", rate, false)));
        AlterClientQuotasResponse reply = commit(QuotaCall.decide(
                image, feature -> Optional.empty(), new AlterClientQuotasRequest(List.of(entry), false)));
        return ErrorCode.of(reply.entries().get(0).errorCode());
    }

    private <R> R commit(Decision<R> decision) {
        image = image.apply(MetadataEntry.newBuilder()
                        .setBaseVersion(image.version())
                        .addAllRecords(decision.records())
                        .build())
                .orElseThrow()
                .image();
        return decision.reply();
    }

    private static AclCreation acl(String topic, String principal, String host, byte permission) {
        return new AclCreation(
                ResourceType.TOPIC.code(),
                topic,
                ResourcePattern.LITERAL,
                principal,
                host,
                AclOperation.READ.code(),
                permission);
    }

    private static ScramCredentialUpsertion upsertion(String user, Scram scram, int iterations) {
        return new ScramCredentialUpsertion(
                user, scram.code(), iterations, ByteBuffer.allocate(16), ByteBuffer.allocate(scram.keyBytes()));
    }
}
