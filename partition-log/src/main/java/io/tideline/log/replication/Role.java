package io.tideline.log.replication;

/** What a replica does during one leader epoch. A role that has ended does nothing more, whatever calls back late. */
abstract sealed class Role permits Leader, Follower {
    /** Takes newer metadata in which the leader epoch is the same. */
    abstract void update(Assignment assignment);

    /** This replica's durable end has moved. */
    abstract void onDurable();

    /** This replica's durable bounds have changed. */
    abstract void onBounds();

    abstract void end();
}
