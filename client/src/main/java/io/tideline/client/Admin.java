package io.tideline.client;

import io.tideline.client.internal.admin.AdminCalls;
import java.util.List;

/**
 * Looks at and changes a cluster. It is safe for any thread.
 *
 * <p>Each call returns a future, which fails with a {@link TidelineException}. A read is tried again until the request
 * timeout, and so is a change that has had no effect or is harmless to repeat. Any other whose fate is unknown fails with a
 * {@link TimedOutException}.
 */
public final class Admin {
    private final List<String> bootstrapServers;
    private final TopicAdmin topics;
    private final ConfigAdmin configs;
    private final PartitionAdmin partitions;
    private final GroupAdmin groups;
    private final TransactionAdmin transactions;
    private final NodeAdmin nodes;
    private final VoterAdmin voters;
    private final UpgradeAdmin upgrades;
    private final UserAdmin users;
    private final AclAdmin acls;
    private final QuotaAdmin quotas;

    Admin(AdminCalls calls) {
        bootstrapServers = calls.bootstrapServers();
        topics = new TopicAdmin(calls);
        configs = new ConfigAdmin(calls);
        partitions = new PartitionAdmin(calls);
        groups = new GroupAdmin(calls);
        nodes = new NodeAdmin(calls, configs);
        voters = new VoterAdmin(calls);
        upgrades = new UpgradeAdmin(calls, nodes);
        users = new UserAdmin(calls);
        acls = new AclAdmin(calls);
        transactions = new TransactionAdmin(calls, acls);
        quotas = new QuotaAdmin(calls);
    }

    /** The addresses that the client was given, each as {@code host:port}. It asks no node. */
    public List<String> bootstrapServers() {
        return bootstrapServers;
    }

    /** Creates, describes, grows and deletes topics. */
    public TopicAdmin topics() {
        return topics;
    }

    /** The settings of topics and nodes. */
    public ConfigAdmin configs() {
        return configs;
    }

    /** Offsets, elections and moves. */
    public PartitionAdmin partitions() {
        return partitions;
    }

    /** Groups and their offsets. */
    public GroupAdmin groups() {
        return groups;
    }

    /** Transactional ids. */
    public TransactionAdmin transactions() {
        return transactions;
    }

    /** The nodes, their duties, and balancing. */
    public NodeAdmin nodes() {
        return nodes;
    }

    /** The nodes that elect the controller. */
    public VoterAdmin voters() {
        return voters;
    }

    /** The releases that the nodes run, and the finalizing of an upgrade. */
    public UpgradeAdmin upgrades() {
        return upgrades;
    }

    /** Who may log in. */
    public UserAdmin users() {
        return users;
    }

    /** Who may do what. */
    public AclAdmin acls() {
        return acls;
    }

    /** How fast users and programs may write and read. */
    public QuotaAdmin quotas() {
        return quotas;
    }
}
