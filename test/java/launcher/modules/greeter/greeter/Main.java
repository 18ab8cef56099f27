package greeter;

public class Main {
    public static void main(String[] args) {
        System.out.println(words.Words.greeting() + ", java.lang open " + Object.class.getModule().isOpen("java.lang", Main.class.getModule()));
    }
}
