package words;

public class Words {
    public static String greeting() { return "hello from " + Words.class.getModule(); }
}
