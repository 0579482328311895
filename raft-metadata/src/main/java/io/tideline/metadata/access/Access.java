package io.tideline.metadata.access;

import com.google.protobuf.ByteString;
import io.tideline.metadata.records.AclRecord;
import io.tideline.metadata.records.ClusterSecretRecord;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.QuotaRecord;
import io.tideline.metadata.records.StoredCredential;
import io.tideline.metadata.records.UserRecord;
import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import io.tideline.protocol.version.Feature;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.pcollections.PSortedMap;
import org.pcollections.PSortedSet;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/** The credentials, ACLs and quotas of an image. Immutable, and the same instance in every image until one of them changes. */
public final class Access {
    public static final Access NONE =
            new Access(TreePMap.empty(), TreePSet.empty(), Acls.NONE, TreePMap.empty(), ByteString.EMPTY);

    private final PSortedMap<String, List<ScramCredential>> users;
    private final PSortedSet<String> removedUsers;
    private final Acls acls;
    private final PSortedMap<QuotaEntity, Map<String, Double>> quotas;
    private final ByteString secret;

    private Access(
            PSortedMap<String, List<ScramCredential>> users,
            PSortedSet<String> removedUsers,
            Acls acls,
            PSortedMap<QuotaEntity, Map<String, Double>> quotas,
            ByteString secret) {
        this.secret = secret;
        this.users = users;
        this.removedUsers = removedUsers;
        this.acls = acls;
        this.quotas = quotas;
    }

    /** Those who have a credential, in order. */
    public Set<String> users() {
        return users.keySet();
    }

    /** At most one for each mechanism. */
    public List<ScramCredential> credentials(String user) {
        return users.getOrDefault(user, List.of());
    }

    /** Those whose last credential has been deleted. */
    public Set<String> removedUsers() {
        return removedUsers;
    }

    /** Empty until the cluster has {@link Feature#CLUSTER_SECRET}. */
    public ByteString secret() {
        return secret;
    }

    public Acls acls() {
        return acls;
    }

    /** Those that have a quota, in order. */
    public Set<QuotaEntity> quotaEntities() {
        return quotas.keySet();
    }

    /** Those set for this very entity, by Kafka's names for them. */
    public Map<String, Double> quotas(QuotaEntity entity) {
        return quotas.getOrDefault(entity, Map.of());
    }

    public Access with(UserRecord record) {
        List<ScramCredential> credentials = record.getCredentialsList().stream()
                .map(stored -> new ScramCredential(
                        Scram.ofCode(stored.getMechanism()).orElseThrow(Access::fromNewerRelease),
                        stored.getIterations(),
                        stored.getSalt().toByteArray(),
                        stored.getStoredKey().toByteArray(),
                        stored.getServerKey().toByteArray()))
                .toList();
        return new Access(
                credentials.isEmpty() ? users.minus(record.getName()) : users.plus(record.getName(), credentials),
                record.getRemoved() ? removedUsers.plus(record.getName()) : removedUsers.minus(record.getName()),
                acls,
                quotas,
                secret);
    }

    public Access with(AclRecord record) {
        AclBinding acl = AclBinding.decode(record);
        return new Access(users, removedUsers, record.getDeleted() ? acls.minus(acl) : acls.plus(acl), quotas, secret);
    }

    public Access with(QuotaRecord record) {
        QuotaEntity entity = QuotaEntity.decode(record);
        return new Access(
                users,
                removedUsers,
                acls,
                record.getQuotasCount() == 0
                        ? quotas.minus(entity)
                        : quotas.plus(entity, Map.copyOf(record.getQuotasMap())),
                secret);
    }

    public Access with(ClusterSecretRecord record) {
        return new Access(users, removedUsers, acls, quotas, record.getSecret());
    }

    /** The {@link #recordCount} records that rebuild this from {@link #NONE}. */
    public Stream<MetadataRecord.Builder> records() {
        Stream<MetadataRecord.Builder> ofUsers = Stream.concat(
                        users.keySet().stream().map(user -> encode(user, credentials(user))),
                        removedUsers.stream().map(Access::encodeRemoval))
                .map(user -> MetadataRecord.newBuilder().setUser(user));
        Stream<MetadataRecord.Builder> ofQuotas = quotas.keySet().stream()
                .map(entity -> MetadataRecord.newBuilder().setQuota(entity.encode(quotas(entity))));
        Stream<MetadataRecord.Builder> ofAcls =
                acls.all().map(acl -> MetadataRecord.newBuilder().setAcl(acl.encode()));
        Stream<MetadataRecord.Builder> ofSecret = secret.isEmpty() ? Stream.empty() : Stream.of(encodeSecret(secret));
        return Stream.concat(Stream.concat(ofUsers, ofQuotas), Stream.concat(ofAcls, ofSecret));
    }

    public long recordCount() {
        return (long) users.size() + removedUsers.size() + quotas.size() + acls.size() + (secret.isEmpty() ? 0 : 1);
    }

    public static MetadataRecord.Builder encodeSecret(ByteString secret) {
        return MetadataRecord.newBuilder()
                .setSecret(ClusterSecretRecord.newBuilder().setSecret(secret));
    }

    public static UserRecord encodeRemoval(String user) {
        return UserRecord.newBuilder().setName(user).setRemoved(true).build();
    }

    public static UserRecord encode(String user, Collection<ScramCredential> credentials) {
        UserRecord.Builder record = UserRecord.newBuilder().setName(user);
        credentials.forEach(credential -> record.addCredentials(StoredCredential.newBuilder()
                .setMechanism(credential.scram().code())
                .setIterations(credential.iterations())
                .setSalt(ByteString.copyFrom(credential.salt()))
                .setStoredKey(ByteString.copyFrom(credential.storedKey()))
                .setServerKey(ByteString.copyFrom(credential.serverKey()))));
        return record.build();
    }

    static IllegalStateException fromNewerRelease() {
        return new IllegalStateException("The metadata holds a credential or an ACL from a newer release of Tideline");
    }
}
