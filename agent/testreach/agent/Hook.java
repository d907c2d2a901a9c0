package testreach.agent;

/** A place in the JDK, a test framework or a build tool at which the weaver inserts a call to the agent. */
public final class Hook {
    public enum Kind {
        /** At the method's start. */
        ENTRY,
        /** At the method's start; the handler's result replaces the first argument. */
        ARGUMENT,
        /** At each return; the handler gets the method's result as its only argument, and replaces it. */
        RESULT,
        /** At the method's start; the handler returns a {@link Scope} or null, which is closed however the method ends. */
        SCOPE
    }

    interface Handler {
        /** {@code self} is null in constructors and static methods. Primitive arguments are null too. */
        Object handle(Object self, Object[] arguments) throws Exception;
    }

    public final int number;
    public final Kind kind;
    /** The start of the name and descriptor of the methods to hook, such as {@code run(Lorg/junit/}. */
    public final String signature;
    /** A field of type String to pass in place of {@code self}, or null. */
    public final String selfField;

    final Handler handler;

    Hook(int number, Kind kind, String signature, String selfField, Handler handler) {
        this.number = number;
        this.kind = kind;
        this.signature = signature;
        this.selfField = selfField;
        this.handler = handler;
    }
}
