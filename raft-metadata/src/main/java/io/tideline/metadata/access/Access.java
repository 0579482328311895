package io.tideline.metadata.access;

import com.google.protobuf.ByteString;
import io.tideline.metadata.records.AclRecord;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.QuotaRecord;
import io.tideline.metadata.records.StoredCredential;
import io.tideline.metadata.records.UserRecord;
import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/** The credentials, ACLs and quotas of an image. Immutable, and the same instance in every image until one of them changes. */
public final class Access {
    public static final Access NONE = new Access(TreePMap.empty(), Acls.NONE, TreePMap.empty());

    private final PSortedMap<String, List<ScramCredential>> users;
    private final Acls acls;
    private final PSortedMap<QuotaEntity, Map<String, Double>> quotas;

    private Access(
            PSortedMap<String, List<ScramCredential>> users,
            Acls acls,
            PSortedMap<QuotaEntity, Map<String, Double>> quotas) {
        this.users = users;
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
                acls,
                quotas);
    }

    public Access with(AclRecord record) {
        Acl acl = Acl.decode(record);
        return new Access(users, record.getDeleted() ? acls.minus(acl) : acls.plus(acl), quotas);
    }

    public Access with(QuotaRecord record) {
        QuotaEntity entity = QuotaEntity.decode(record);
        return new Access(
                users,
                acls,
                record.getQuotasCount() == 0
                        ? quotas.minus(entity)
                        : quotas.plus(entity, Map.copyOf(record.getQuotasMap())));
    }

    /** The {@link #recordCount} records that rebuild this from {@link #NONE}. */
    public Stream<MetadataRecord.Builder> records() {
        return Stream.concat(
                Stream.concat(
                        users.keySet().stream()
                                .map(user -> MetadataRecord.newBuilder().setUser(encode(user, credentials(user)))),
                        quotas.keySet().stream()
                                .map(entity -> MetadataRecord.newBuilder().setQuota(entity.encode(quotas(entity))))),
                acls.all().map(acl -> MetadataRecord.newBuilder().setAcl(acl.encode())));
    }

    public long recordCount() {
        return (long) users.size() + quotas.size() + acls.size();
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
