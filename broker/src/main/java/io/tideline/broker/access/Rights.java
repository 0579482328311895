package io.tideline.broker.access;

import static io.tideline.protocol.acl.AclOperation.CREATE;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE;
import static io.tideline.protocol.acl.ResourceType.TOPIC;

import io.tideline.metadata.access.AclBinding;
import io.tideline.metadata.access.Acls;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.access.ResourcePattern;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.text.RateLimitedLog;
import io.tideline.protocol.text.UserText;
import java.time.Duration;
import java.util.stream.Stream;

/**
 * What one caller may do, as of one request. {@code grants} is for what the caller has asked for, and logs a denial.
 * {@code allows} is silent, and decides what goes into a list. Safe for any thread.
 */
public final class Rights {
    /** A super user's, and everybody's where ACLs are off. */
    static final Rights UNLIMITED =
            new Rights(Acls.NONE, true, new Caller("", "", ""), "", new RateLimitedLog(0, Duration.ZERO, line -> {}));

    /** Appended to a prefix, it makes a name that the prefix covers and that no narrower ACL matches. */
    private static final String UNUSED_ENDING = String.valueOf(Character.MIN_HIGH_SURROGATE);

    private final Acls acls;
    private final boolean openByDefault;
    private final Caller caller;
    private final String api;
    private final RateLimitedLog denials;

    Rights(Acls acls, boolean openByDefault, Caller caller, String api, RateLimitedLog denials) {
        this.acls = acls;
        this.openByDefault = openByDefault;
        this.caller = caller;
        this.api = api;
        this.denials = denials;
    }

    public boolean areUnlimited() {
        return openByDefault && acls.size() == 0;
    }

    public boolean allows(AclOperation operation, ResourceType type, String name) {
        if (areUnlimited()) {
            return true;
        }
        Acls.Verdict verdict = judge(operation, type, name);
        return verdict == Acls.Verdict.ALLOWED || (verdict == Acls.Verdict.UNGUARDED && openByDefault);
    }

    public boolean grants(AclOperation operation, ResourceType type, String name) {
        boolean allowed = allows(operation, type, name);
        if (!allowed) {
            denials.add(() -> denialOf(operation, type, name, denials.takeOmitted()));
        }
        return allowed;
    }

    /** Whether the caller may know that a topic of this name exists. */
    public boolean sees(String topic) {
        return allows(DESCRIBE, TOPIC, topic);
    }

    public boolean grantsCreation(String topic) {
        return allowsOnCluster(CREATE) || grants(CREATE, TOPIC, topic);
    }

    /** The bit field of authorized operations, as responses carry it. */
    public int operationsOn(ResourceType type, String name) {
        int bits = 0;
        for (AclOperation operation : type.operations()) {
            bits |= allows(operation, type, name) ? 1 << operation.code() : 0;
        }
        return bits;
    }

    public int operationsOnCluster() {
        return allowsOnCluster(DESCRIBE) ? operationsOn(ResourceType.CLUSTER, ResourceType.CLUSTER_NAME) : 0;
    }

    public boolean allowsOnCluster(AclOperation operation) {
        return allows(operation, ResourceType.CLUSTER, ResourceType.CLUSTER_NAME);
    }

    public boolean grantsOnCluster(AclOperation operation) {
        return grants(operation, ResourceType.CLUSTER, ResourceType.CLUSTER_NAME);
    }

    /** Whether the operation is allowed on any possible topic. */
    public boolean allowsOnSomeTopic(AclOperation operation) {
        return allows(operation, TOPIC, UNUSED_ENDING)
                || onTopics()
                        .filter(AclBinding::allows)
                        .anyMatch(acl -> allows(operation, TOPIC, exampleOf(acl.pattern())));
    }

    /** Whether a list of topics may lack some for this caller. */
    public boolean hidesTopics() {
        return !areUnlimited() && !seesEveryTopic();
    }

    public boolean seesEveryTopic() {
        return judge(DESCRIBE, TOPIC, UNUSED_ENDING) == Acls.Verdict.ALLOWED
                && onTopics().allMatch(acl -> acl.allows() || sees(exampleOf(acl.pattern())));
    }

    private String denialOf(AclOperation operation, ResourceType type, String name, long unlogged) {
        return "Denied %s on %s %s to %s from %s, in %s%s"
                .formatted(
                        operation,
                        type,
                        UserText.quote(name),
                        UserText.quote(caller.principal()),
                        caller.address(),
                        api,
                        unlogged == 0 ? "" : ", after " + unlogged + " denials that were not logged");
    }

    private Stream<AclBinding> onTopics() {
        return acls.concerning(caller.principal()).filter(acl -> acl.pattern().type() == TOPIC);
    }

    private static String exampleOf(ResourcePattern pattern) {
        return pattern.prefixed() ? pattern.name() + UNUSED_ENDING : pattern.name();
    }

    private Acls.Verdict judge(AclOperation operation, ResourceType type, String name) {
        return acls.judge(caller.principal(), caller.address(), operation, type, name);
    }
}
